import type { Look } from '../../../shared/host-protocol'
import { bracketed } from '../../prompts/text'
import { findOption, isAllowed } from '../menu'
import type { Input } from '../program'
import { asWords } from '../words'

// Two bare Escs in one write would read as Alt+Esc.
const ESC = '\x1b[27u'
const BOX_BOTTOM = /╹▀*/
const TEXT_INDENT = 3
const OPTION = /┃ {2}(?<key>\d)\. (?<label>(?!\[.\]).+?)(?: {2}|$)/

/** The box has a bar on its left: padding, the text, padding, and a row that names the mode. */
function draft({ rows, cursor, lineOpen }: Look): string | null {
  const bottom = rows.findIndex((row, y) => y > cursor.y && BOX_BOTTOM.test(row))
  const edge = BOX_BOTTOM.exec(rows[bottom] ?? '')
  if (!cursor.visible || !edge) return null
  const left = edge.index
  const top = rows.findLastIndex((row, y) => y < bottom && row[left] !== '┃') + 1
  if (cursor.y <= top) return null
  const box = rows.slice(top, bottom).map((row) => row.slice(left + TEXT_INDENT, left + edge[0].length).trimEnd())
  if (box.at(-1) === 'Shell') return '!'
  const lines = box.slice(1, -2)
  const text = lines.join('\n').trim()
  const isAtStart = lines.length === 1 && cursor.x === left + TEXT_INDENT
  // It measures joined emoji otherwise than the terminal does, and so leaves parts of a prompt that has been sent.
  const isLeftOver = !lineOpen && lines[0]?.startsWith(' ')
  return isAtStart && (isLeftOver || /^(Ask anything(…|\.\.\.)|$)/.test(text)) ? '' : text || ' '
}

export const input: Input = {
  draft,
  interrupt: ESC + ESC,
  foldedPaste: /^\[Pasted ~\d+ lines\]$/,

  paste: ({ text, command }) => ({
    // The space closes the list of completions, from which alone its own commands run.
    text: bracketed(command && !text.includes(' ') ? text : `${command ? text : asWords(text)} `),
    enterAfterMs: 0,
    awaitsEcho: 'at-visible-cursor',
  }),

  answer(look, dialog, answer) {
    if (draft(look) !== null) return null
    if (dialog === 'permission') {
      // If the user has moved on to "Allow always", this Enter only opens a further dialog.
      const keys = isAllowed(answer) ? '\r' : ESC
      return look.rows.some((row) => /Allow once {3}Allow always {3}Reject/.test(row)) ? keys : null
    }
    const lines = look.rows.map((row) => OPTION.exec(row)?.groups).filter((line) => line !== undefined)
    const options = lines.slice(
      lines.findLastIndex(({ key }) => key === '1'),
      -1,
    )
    return (
      findOption(
        options.map(({ key = '', label = '' }) => ({ key, label, chosen: false })),
        answer,
      )?.key ?? null
    )
  },
}

import type { Look } from '../../../shared/host-protocol'
import { bracketed } from '../../prompts/text'
import { isAllowed, readMenu } from '../menu'
import type { Input, ScreenDialog } from '../program'
import { asWords } from '../words'

const BOX_START = /^│? (?<mode>[>*!]) /
const BOX_EDGE = /^[─▀╰╯]*$/
const PLACEHOLDER = /^Type your message or @path\/to\/file$/
// It takes an Enter right after a paste for a line break.
const ENTER_AFTER_MS = 150
const ECHO_LENGTH = 24

function unframed(row: string): string {
  return row.replace(/^[\s│]+|[\s│]+$/g, '')
}

/** Its cursor is always hidden, but stands in the box when there is one, and else at the start of a row. */
function draft({ rows, cursor }: Look): string | null {
  const top = rows.findLastIndex((row, y) => y <= cursor.y && BOX_START.test(`${row} `))
  if (top < 0 || cursor.x === 0) return null
  const bottom = rows.findIndex((row, y) => y > cursor.y && BOX_EDGE.test(row))
  const box = rows
    .slice(top, bottom < 0 ? undefined : bottom)
    .map(unframed)
    .join('\n')
  if (box.startsWith('!')) return box
  const text = box.slice(1).trim()
  return PLACEHOLDER.test(text) ? '' : text || ' '
}

/** Its title says "Ready" during start-up dialogs, and never what is asked. */
export function readScreen(look: Look): ScreenDialog | null {
  const options = draft(look) === null ? readMenu(look.rows) : []
  if (options.length === 0) return null
  const frame = look.rows
    .slice(
      Math.max(
        0,
        look.rows.findLastIndex((row) => /^ ?╭/.test(row)),
      ),
    )
    .map(unframed)
  const heading = frame.slice(1).find(Boolean)?.replace(/^\? /, '') ?? ''
  if (frame.some((row) => row.startsWith('How would you like to authenticate')))
    return { dialog: 'login', text: 'sign in to Gemini CLI' }
  if (options[0]?.label !== 'Allow once') return { dialog: 'dialog', text: heading }
  // The heading cuts a long command short. The inner frame has all of it.
  const inner = frame.slice(frame.findLastIndex((row) => row.startsWith('╭')) + 1)
  const command = inner
    .slice(
      0,
      inner.findIndex((row) => row.startsWith('╰')),
    )
    .join(' ')
  return { dialog: 'permission', text: heading.startsWith('Shell') ? `$ ${command}` : heading }
}

export const input: Input = {
  draft,
  interrupt: '\x1b',
  foldedPaste: /\[Pasted Text: \d+ \w+\]$/,

  paste({ text, command }) {
    // A paste that is the path of a file would turn into a mention of it, so the text goes in two.
    const pieces = /^(.{1,2})(.*)$/su.exec(`${command ? text : asWords(text).replace(/^!/, ' !')} `)?.slice(1) ?? []
    return {
      text: pieces.filter(Boolean).map(bracketed).join(''),
      enterAfterMs: ENTER_AFTER_MS,
      awaitsEcho: 'at-hidden-cursor',
      echoes: [text.slice(-ECHO_LENGTH), 'Pasted Text'],
    }
  },

  answer(look, dialog, answer) {
    if (readScreen(look)?.dialog !== dialog) return null
    const label = isAllowed(answer) ? /^Allow once$/ : /^No\b/
    return readMenu(look.rows).find((option) => label.test(option.label))?.key ?? null
  },
}

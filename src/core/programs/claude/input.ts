import type { Look } from '../../../shared/host-protocol'
import { oneLine } from '../../../shared/text'
import { UsageError } from '../../errors'
import { bracketed, essence } from '../../prompts/text'
import { findOption, isAllowed, readMenu } from '../menu'
import type { Input, ScreenDialog } from '../program'
import { asWords } from '../words'

const RULE = /^─{3}.*─$/
// Past 800 characters or 3 lines a paste is wrapped as "may not be the user's own words", and one that ends in the
// name of an image becomes an attachment. So text goes as many small pastes, cut before such an ending.
const PIECE = /(?:(?!(?<=\.)(?:png|jpe?g|gif|webp))[^\n]){1,380}\n?|(?:png|jpe?g|gif|webp)|\n/giu
const TABS = /^\s*Ask\s.*\sSubmit\s*$/
const LARGE_PASTE = 4000
const CHARACTERS_A_MS = 250

/** The box is the rows between two rules, with the cursor among them. */
function draft({ rows, cursor }: Look): string | null {
  const top = rows.findLastIndex((row, y) => y < cursor.y && RULE.test(row))
  const bottom = rows.findIndex((row, y) => y > cursor.y && RULE.test(row))
  if (top < 0 || bottom < 0) return null
  const text = rows.slice(top + 1, bottom).join('\n')
  // In shell mode the "!" takes the place of the pointer.
  if (!text.startsWith('❯')) return text.startsWith('!') ? text : null
  return text.slice(1).trim() || (bottom - top > 2 || cursor.x > 2 ? ' ' : '')
}

/** A dialog of several questions is reported once, by its first. */
export function readPage({ rows }: Look, reported: string): ScreenDialog | null {
  const tabs = rows.findLastIndex((row) => TABS.test(row))
  const menu = rows.findLastIndex((row) => /^\s*(❯\s+)?1\. /.test(row))
  const question = rows.slice(tabs + 1, menu).join(' ')
  if (tabs < 0 || menu < tabs || essence(reported).startsWith(essence(question))) return null
  const choices = readMenu(rows).filter(({ label }) => !label.startsWith('Type something'))
  return { dialog: 'question', text: `${oneLine(question)} (${choices.map(({ label }) => label).join(' · ')})` }
}

export const input: Input = {
  draft,
  interrupt: '\x1b',
  clear: '\x03',
  // Ctrl+X Ctrl+K, and again to confirm.
  stopSubagents: ['\x18\x0b', '\x18\x0b'],

  paste({ text, command }) {
    // The space at the end, which Claude Code drops, keeps a completion or a backslash from taking the Enter.
    const guarded = `${command ? text : asWords(text).replace(/^!/, ' !')} `
    const pieces = (guarded.match(PIECE) ?? []).map(bracketed).join('')
    return { text: pieces, enterAfterMs: text.length > LARGE_PASTE ? Math.ceil(text.length / CHARACTERS_A_MS) : 0 }
  },

  answer(look, dialog, answer) {
    const options = draft(look) === null ? readMenu(look.rows) : []
    if (dialog === 'permission') {
      // The other kinds of "Yes" also allow what comes later.
      const label = isAllowed(answer) ? /^Yes(, manually approve edits)?$/ : /^No\b/
      return options.find((option) => label.test(option.label))?.key ?? null
    }
    if (options.length === 0 || options.some(({ label }) => /^\[.\]/.test(label))) return null
    const takesWords = options.some(({ label }) => label.startsWith('Type something'))
    const option = findOption(options, answer)
    if (!option && !takesWords)
      throw new UsageError(`Answer with one of: ${options.map(({ label }) => label).join(', ')}.`)
    return option?.key ?? `${bracketed(answer)}\r`
  },
}

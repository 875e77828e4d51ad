import type { Look } from '../../../shared/host-protocol'
import { bracketed } from '../../prompts/text'
import { findOption, isAllowed, readMenu } from '../menu'
import type { Input, ScreenDialog } from '../program'

const UP = '\x1b[A'
const BOX_START = /^[›»!]( |$)/
const BOX_EDGE = /^─*$/
const SIGN_IN = /Sign in with ChatGPT/
const LOCKED = /This conversation is open in another app/
const PERMISSION = /^ {2}(Would you like to |Do you want to |Allow .*\?$)/

/** The report and the screen tell of these in either order, so both give them one name. */
export const START_UP_DIALOGS = [
  { report: 'startup/trust', firstOption: 'Trust and continue', text: 'trust this folder' },
  { report: 'startup/hooks', firstOption: 'Review hooks', text: 'review new hooks' },
]

/** The box runs from its pointer to the gap above the footer. Dialogs hide the cursor, or indent their pointer. */
function draft({ rows, cursor }: Look): string | null {
  const top = rows.findLastIndex((row, y) => y <= cursor.y && BOX_START.test(row))
  if (!cursor.visible || top < 0) return null
  const footerEnd = rows.findLastIndex(Boolean)
  const gap = rows.findLastIndex((row, y) => y > top && y < footerEnd && BOX_EDGE.test(row))
  if (gap >= 0 && cursor.y >= gap) return null
  const text = rows.slice(top, gap < 0 ? undefined : gap).join('\n')
  // In shell mode the "!" takes the place of the pointer.
  if (text.startsWith('!')) return text
  return text.slice(1).trim() || (cursor.y > top || cursor.x > 2 ? ' ' : '')
}

/** Its reports say neither what a permission is for nor that a menu is open, and the sign-in screen has none. */
export function readScreen(look: Look): ScreenDialog | null {
  if (draft(look) !== null) return null
  const { rows } = look
  if (rows.some((row) => LOCKED.test(row))) return { dialog: 'dialog', text: 'its conversation is open in another app' }
  const options = readMenu(rows)
  const menuTop = rows.findLastIndex((row) => /^\s*(›\s+)?1\. /.test(row))
  if (options.length === 0)
    return rows.some((row) => SIGN_IN.test(row)) ? { dialog: 'login', text: 'sign in to Codex' } : null
  const startUp = START_UP_DIALOGS.find(({ firstOption }) => firstOption === options[0]?.label)
  if (startUp) return { dialog: 'dialog', text: startUp.text }
  const above = rows.slice(0, menuTop)
  const lastLine = above.findLastIndex(Boolean)
  const heading = above
    .slice(above.findLastIndex((row, y) => !row && y < lastLine) + 1)
    .join(' ')
    .trim()
  if (rows.slice(menuTop).some((row) => row.includes('to submit answer') || row.includes('to submit all'))) {
    const choices = options.slice(0, -1).map(({ label }) => label)
    return { dialog: 'question', text: `${heading} (${choices.join(' · ')})` }
  }
  const start = above.findLastIndex((row) => PERMISSION.test(row))
  return start < 0 ? { dialog: 'dialog', text: heading } : { dialog: 'permission', text: subjectOf(above.slice(start)) }
}

function subjectOf(rows: string[]): string {
  const command = rows.findIndex((row) => row.startsWith('  $ '))
  const edited = rows.flatMap((row) => /^ {2}Destination: (.+)/.exec(row)?.[1] ?? [])
  if (command >= 0) return rows.slice(command).join(' ')
  return edited.length > 0 ? `Edit: ${edited.join(', ')}` : rows.join(' ')
}

export const input: Input = {
  draft,
  interrupt: '\x1b',
  foldedPaste: /^\[Pasted Content \d+ chars\]$/,

  paste({ text, command }) {
    // The space at the end keeps a completion from taking the Enter.
    const guarded = `${command ? text : text.replace(/^(?=[!/])/, ' ')} `
    // A paste that is just the path of an image would become an attachment.
    const pieces = guarded.split(/(?<=\.)(?=(?:png|jpe?g|gif|webp)\W*$)/i)
    // A menu can open unreported as a turn ends, such as "Implement this plan?".
    return { text: pieces.map(bracketed).join(''), enterAfterMs: 0, awaitsEcho: 'at-visible-cursor' }
  },

  answer(look, dialog, answer) {
    if (readScreen(look)?.dialog !== dialog) return null
    const options = readMenu(look.rows)
    if (dialog === 'permission') {
      // The other kinds of "Yes" also allow what comes later.
      const label = isAllowed(answer) ? /^(Yes, (proceed|just this once)( \(y\))?|Allow)$/ : /^(No\b|Cancel$)/
      return options.find((option) => label.test(option.label))?.key ?? null
    }
    // Words are a note on the chosen option, so that must be the last: "None of the above".
    const toLast = UP.repeat((options.findIndex(({ chosen }) => chosen) + 1) % options.length)
    return findOption(options, answer)?.key ?? `${toLast}${bracketed(answer)}\r`
  },
}

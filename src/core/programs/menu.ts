import { UsageError } from '../errors'

export interface Option {
  key: string
  label: string
  chosen: boolean
}

const OPTION = /^[\s│┃]*(?<pointer>[❯›●>]\s+)?(?<key>\d)\.\s+(?<label>.+?)[\s│┃]*$/
const DESCRIPTION = / {2,}.*/

/** The lowest numbered list on a screen, if it has a pointer. A list in an agent's text has none. */
export function readMenu(rows: string[]): Option[] {
  const lines = rows.map((row) => OPTION.exec(row)?.groups).filter((line) => line !== undefined)
  const menu = lines.slice(lines.findLastIndex(({ key }) => key === '1'))
  const isMenu = menu.some(({ pointer }) => pointer) && menu.every(({ key }, index) => Number(key) === index + 1)
  return isMenu
    ? menu.map(({ key = '', label = '', pointer }) => ({
        key,
        label: label.replace(DESCRIPTION, ''),
        chosen: !!pointer,
      }))
    : []
}

/** An option by its label, in any letter case, or else by its number. */
export function findOption(options: Option[], answer: string): Option | undefined {
  const wanted = answer.trim().toLowerCase()
  return options.find(({ label }) => label.toLowerCase() === wanted) ?? options.find(({ key }) => key === wanted)
}

export function isAllowed(answer: string): boolean {
  const word = answer.trim().toLowerCase()
  if (word !== 'allow' && word !== 'deny') throw new UsageError('A permission is answered with "allow" or "deny".')
  return word === 'allow'
}

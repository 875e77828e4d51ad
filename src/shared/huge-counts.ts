import type { IParser } from '@xterm/headless'

// Scroll, insert and delete lines, repeat, and tab. xterm.js takes each step in turn, up to two billion of them.
const COUNTED = ['S', 'T', 'L', 'M', 'b', 'I', 'Z']
const MAX_COUNT = 10_000

/** Keeps a few bytes of binary noise from stalling every terminal in the process. */
export function ignoreHugeCounts(parser: Pick<IParser, 'registerCsiHandler'>): void {
  for (const final of COUNTED) parser.registerCsiHandler({ final }, ([count]) => Number(count) > MAX_COUNT)
}

import { Unicode11Addon } from '@xterm/addon-unicode11'
import type { IUnicodeHandling } from '@xterm/headless'

const MAX_MARKS = 8
// xterm.js packs a character's properties as state, two bits of width, and whether it joins the cell before it.
const JOINS = 1
const ONE_CELL = 2
const STATE_SHIFT = 3

/** Unicode 11, with a limit on the combining marks in one cell, which would otherwise grow without end. */
export function setCharacterWidths(unicode: IUnicodeHandling): void {
  const register: IUnicodeHandling['register'] = (usual) =>
    unicode.register({
      version: usual.version,
      wcwidth: (code) => usual.wcwidth(code),
      charProperties: (code, before) => {
        const properties = usual.charProperties(code, before)
        if (!(properties & JOINS)) return properties
        const marks = (before >> STATE_SHIFT) + 1
        return marks > MAX_MARKS ? ONE_CELL : properties | (marks << STATE_SHIFT)
      },
    })
  new Unicode11Addon().activate({ unicode: { register } } as Parameters<Unicode11Addon['activate']>[0])
  unicode.activeVersion = '11'
}

import '@fontsource/noto-sans-symbols-2/symbols.css'
import '@fontsource/noto-sans-symbols/symbols-400.css'
import type { ITheme } from '@xterm/xterm'
import { BACKGROUND } from '../../shared/bridge'
import type { Settings } from '../../shared/settings'

// Many a Linux has no font with the ⏸, ⏵ and ⎿ of Claude Code. Only the second of these has the last.
const SYMBOLS = '"Noto Sans Symbols 2", "Noto Sans Symbols"'
let hasSymbols = false

export function fontOptions({ family = '', size }: Settings['font']): { fontFamily: string; fontSize: number } {
  // Quoted, since a name such as 3270 is not valid CSS without. A font that is missing falls back to Muster's own.
  const chosen = (family.match(/[^\s,"'][^,"']*/g) ?? []).map((name) => name.trim())
  const names = chosen.map((name) => (name === 'monospace' ? name : JSON.stringify(name)))
  return {
    fontFamily: [...names, '"JetBrains Mono", Menlo, Consolas, monospace', ...(hasSymbols ? [SYMBOLS] : [])].join(', '),
    fontSize: size,
  }
}

/** These are ten times the size of the others. Terminals keep the glyphs that they drew, so they name them only afterwards. */
export async function loadSymbolFont(): Promise<void> {
  await document.fonts.load(`1em ${SYMBOLS}`)
  hasSymbols = true
}

type Theme = ITheme & { foreground: string; background: string }

const DARK: Theme = {
  background: BACKGROUND.dark,
  foreground: '#dcdee3',
  cursor: '#dcdee3',
  cursorAccent: BACKGROUND.dark,
  selectionBackground: '#7c9cff55',
  black: '#2b2d33',
  red: '#f47c7c',
  green: '#7fcf8f',
  yellow: '#e8c170',
  blue: '#82a7ff',
  magenta: '#cf9bf0',
  cyan: '#6ccbd6',
  white: '#c4c7ce',
  brightBlack: '#7d818c',
  brightRed: '#ff9d9d',
  brightGreen: '#a0e3ac',
  brightYellow: '#f5d794',
  brightBlue: '#a5c0ff',
  brightMagenta: '#e0b9f8',
  brightCyan: '#95e0e8',
  brightWhite: '#f6f7f9',
}

const LIGHT: Theme = {
  background: BACKGROUND.light,
  foreground: '#23252b',
  cursor: '#23252b',
  cursorAccent: BACKGROUND.light,
  selectionBackground: '#3560e033',
  black: '#23252b',
  red: '#c62f35',
  green: '#1d7a3a',
  yellow: '#8f6200',
  blue: '#2859d6',
  magenta: '#8a3fc2',
  cyan: '#0e7682',
  white: '#b4b7bf',
  brightBlack: '#686c77',
  brightRed: '#d9484d',
  brightGreen: '#25914a',
  brightYellow: '#a87400',
  brightBlue: '#4372e8',
  brightMagenta: '#a05ad6',
  brightCyan: '#148b99',
  brightWhite: '#e6e7eb',
}

export const darkScheme = matchMedia('(prefers-color-scheme: dark)')

export function currentLook(): { theme: Theme; minimumContrastRatio: number } {
  // Programs pick their true colours for a dark terminal, and many of those vanish on white.
  return darkScheme.matches ? { theme: DARK, minimumContrastRatio: 1 } : { theme: LIGHT, minimumContrastRatio: 4.5 }
}

import { stripVTControlCharacters } from 'node:util'
import { visibleText } from './text'

export const CUT = '\n[cut here]'
const USUAL_LIMIT_BYTES = 8000
// GitHub does not show an HTML comment outside code, so whoever chose to forward the text has not read it.
const CODE_OR_COMMENT = /((?<=^|\n) *```[^`\n]*\n[^]*?(?:```|$)|`[^`\n]+`)|<!--[^]*?(?:-->|$)/g
const UNSEEN = /[\u{E0000}-\u{E007F}\p{Bidi_Control}]/gu

/** Outside text as a person would read it, cut to a limit. */
export function readable(text: string, limitBytes = USUAL_LIMIT_BYTES): string {
  const shown = text.replace(CODE_OR_COMMENT, (_, code?: string) => code ?? '')
  return clip(visibleText(stripVTControlCharacters(shown)).replace(UNSEEN, '').trim(), limitBytes)
}

export function clip(text: string, limitBytes: number): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(limitBytes))
  return read < text.length ? `${text.slice(0, read)}${CUT}` : text
}

/** Programs attach the file that "@path" names, without asking. */
export function withoutMentions(text: string): string {
  return text.replace(/(?<![\w\\])@(?=\S)/g, '\\@')
}

/** Marks each line as someone else's words. */
export function quote(text: string, limitBytes = USUAL_LIMIT_BYTES): string {
  return quoteVerbatim(readable(text, 2 * limitBytes), limitBytes)
}

/** For what is not Markdown, such as a log. */
export function quoteVerbatim(text: string, limitBytes: number): string {
  return text && clip(withoutMentions(visibleText(text)).replace(/^/gm, '> '), limitBytes)
}

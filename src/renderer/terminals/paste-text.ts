import { shellQuote } from '../../shared/text'

/** Drops control characters other than tabs and line breaks: an ESC could end the paste and type the rest as keys. */
export function pastable(text: string): string {
  return text.replace(/[^\P{Cc}\t\r\n]/gu, '')
}

/** A path as a native terminal types it when a file is dropped. */
export function pathWord(path: string): string {
  return `${/^[\p{L}\p{N}_./:@%+,=-]+$/u.test(path) ? path : shellQuote(path)} `
}

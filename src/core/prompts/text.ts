import { createHash } from 'node:crypto'

/** Line ends become LF. A control character would act as a key or end a paste early, so it is made visible. */
export function visibleText(text: string): string {
  return text.replace(/\r\n?/g, '\n').replace(/[^\P{Cc}\n\t]/gu, (control) => {
    const code = control.charCodeAt(0)
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : `<U+${code.toString(16).toUpperCase().padStart(4, '0')}>`
  })
}

/** What is left of a text whatever a program does to white space, invisible characters and Unicode forms. */
export function essence(text: string): string {
  return text.replace(/[\s\p{Default_Ignorable_Code_Point}\u2800]/gu, '').normalize()
}

/** Tells whether a prompt in a program's records is the one that was typed. */
export function digestOf(text: string): string {
  return createHash('sha256').update(essence(text)).digest('base64url').slice(0, 16)
}

export function bracketed(text: string): string {
  return `\x1b[200~${text}\x1b[201~`
}

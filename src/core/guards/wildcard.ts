/** `*` is any text and `{a,b}` a choice. The result means the same to JavaScript and to `grep -E`. */
export function wildcardSource(pattern: string): string {
  return pattern
    .replace(/[.+?^$()|[\\]/g, '\\$&')
    .replace(/\{([^{}]*)\}|[{}]/g, (brace, choices?: string) =>
      choices === undefined ? `[${brace}]` : `(${choices.replaceAll(',', '|')})`,
    )
    .replace(/\*+/g, '.*')
}

export function fits(pattern: string, text: string): boolean {
  return new RegExp(`^${wildcardSource(pattern)}$`, 'is').test(text)
}

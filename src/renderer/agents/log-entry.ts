const KINDS: Record<string, string> = { '❯': 'prompt', '●': 'reply', '→': 'tool', '←': 'result' }
const ENTRY = /^\n?(?:(\d[^\n]*)\n)?( *(\S) )(.*)$/s

/** Takes apart an entry as `log` prints it: a time, a mark, and text that is indented to the mark's width. */
export function readEntry(printed: string): { kind: string; time?: string; text: string } {
  const [, time, lead = '', mark = '', text = printed] = ENTRY.exec(printed) ?? []
  return { kind: KINDS[mark] ?? 'event', time, text: text.replaceAll(`\n${' '.repeat(lead.length)}`, '\n') }
}

import type { IssueView } from '../../shared/pulls'

/** A row of the picker. One that was typed and is in no list has only its key. */
export type Choice = Pick<IssueView, 'key'> & Partial<IssueView>

const REFERENCE = /^(#?\d+|[a-z][a-z\d]*-\d+|https?:\/\/\S+)$/i

/** The numbers, keys and addresses in the text, if it holds nothing else. */
export function typedKeys(text: string): string[] {
  const words = text.split(/[\s,]+/).filter(Boolean)
  if (!words.every((word) => REFERENCE.test(word))) return []
  return [...new Set(words.map((word) => (word.includes('/') ? word : word.replace('#', '').toUpperCase())))]
}

/** What was typed, then the `listed` issues that have every word, then what a search `found` besides. */
export function choicesFor(text: string, listed: IssueView[], found: IssueView[]): Choice[] {
  const words = text.toLowerCase().split(/\s+/)
  const matching = listed.filter(({ key, title, labels, assignees }) => {
    const all = [`#${key}`, title, ...labels, ...assignees.map((name) => `@${name}`)].join(' ').toLowerCase()
    return words.every((word) => all.includes(word))
  })
  const typed = typedKeys(text).map((key): Choice => listed.find((issue) => issue.key === key) ?? { key })
  return [...new Map([...typed, ...matching, ...found].map((choice) => [choice.key, choice])).values()]
}

export function labelOf(key: string): string {
  return /^\d+$/.test(key) ? `#${key}` : key
}

import type { MessageEntity } from 'grammy/types'
import type { Page } from './record'

// Telegram takes 4,096. The rest is for the head, and for the outcome that is put above it later.
export const BODY_CHARACTERS = 3500
const HEAD_CHARACTERS = 590
const MAX_PAGES = 4

/** In UTF-16 units, but never inside a character. */
export function cut(text: string, limit: number): string {
  return text.length > limit ? `${text.slice(0, limit - 1).replace(/\p{Cs}$/u, '')}…` : text
}

/** Formats by position, so nothing in the text is read as markup. */
export function formatted(page: Page): {
  text: string
  entities: MessageEntity[]
  link_preview_options: { is_disabled: true }
} {
  const whole = (text: string, limit: number): string => cut(text.trimEnd(), limit).replace(/\p{Cs}/gu, '\uFFFD')
  const [head, body] = [whole(page.head, HEAD_CHARACTERS), whole(page.body, BODY_CHARACTERS)]
  const entities: MessageEntity[] = head ? [{ type: 'bold', offset: 0, length: head.length }] : []
  const text = [head, body].filter(Boolean).join('\n')
  if (page.isCode && body) entities.push({ type: 'pre', offset: text.length - body.length, length: body.length })
  // For a preview, Telegram would fetch any address that an agent wrote.
  return { text, entities, link_preview_options: { is_disabled: true } }
}

export function plain(body: string): Page {
  return { head: '', body, isCode: false }
}

/** A text over a few messages, which break at white space where there is some. The last is cut. */
export function split(text: string, pages = MAX_PAGES): [string, ...string[]] {
  if (text.length <= BODY_CHARACTERS || pages === 1) return [cut(text, BODY_CHARACTERS)]
  const most = text.slice(0, BODY_CHARACTERS).replace(/\p{Cs}$/u, '')
  const end = ['\n', ' '].map((gap) => most.lastIndexOf(gap)).find((at) => at > BODY_CHARACTERS / 2) ?? most.length
  return [text.slice(0, end), ...split(text.slice(end).trimStart(), pages - 1)]
}

/** A list over a few messages, which break between its items. */
export function listPages(items: string[]): Page[] {
  const groups: string[][] = []
  for (const item of items) {
    const last = groups.at(-1)
    if (last && [...last, item].join('\n\n').length <= BODY_CHARACTERS) last.push(item)
    else groups.push([item])
  }
  const left = groups.slice(MAX_PAGES).flat().length
  return [...groups.slice(0, MAX_PAGES), ...(left > 0 ? [[`And ${left} more.`]] : [])].map((group) =>
    plain(group.join('\n\n')),
  )
}

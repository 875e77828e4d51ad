export const DIGEST_PARTS = ['merged', 'finished', 'stuck'] as const

/** What has happened since a moment. */
export type Digest = { since: string } & Record<
  (typeof DIGEST_PARTS)[number],
  { agent: string; archived: boolean; text: string }[]
>

/** Empty when nothing has happened. */
export function summarizeDigest(digest: Digest): string {
  return DIGEST_PARTS.flatMap((part) => (digest[part].length > 0 ? `${digest[part].length} ${part}` : [])).join(', ')
}

/** A place in a conversation where a search found its text. */
export interface Hit {
  agent: string
  archived: boolean
  at: string | null
  kind: string
  /** What was found, between what comes before and after it. */
  excerpt: [string, string, string]
}

import type { CommentAuthorAssociation } from '@octokit/graphql-schema'
import { now, Refusal } from '../graphql-service'

export const VIEWER = 'me'

// Real ids do not fit in 32 bits.
let lastId = 30_000_000_000

export function newIds(prefix: string) {
  const databaseId = ++lastId
  return { id: `${prefix}_${databaseId}`, databaseId }
}

export function refuse(message: string, type = 'UNPROCESSABLE'): never {
  throw new Refusal(message, { type })
}

export interface Words {
  /** Null is a deleted account. */
  author?: string | null
  /** By default MEMBER, or NONE for a bot or a deleted account. */
  association?: CommentAuthorAssociation
  bot?: boolean
  body?: string
}

/** What issues, pull requests, reviews and comments have in common. */
export class Post {
  readonly id: string
  readonly databaseId: number
  readonly author: string | null
  readonly association: CommentAuthorAssociation
  readonly bot: boolean
  body: string
  createdAt = now()
  updatedAt = this.createdAt

  constructor(prefix: string, { author = VIEWER, association, bot = false, body = '' }: Words) {
    const ids = newIds(prefix)
    this.id = ids.id
    this.databaseId = ids.databaseId
    this.author = author
    this.association = association ?? (bot || author === null ? 'NONE' : 'MEMBER')
    this.bot = bot
    this.body = body
  }

  touch(): void {
    this.updatedAt = now()
  }
}

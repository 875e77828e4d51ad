import { newIds, Post, type Words } from './basics'
import type { Pull } from './pull'

interface Place {
  path: string
  line: number
  outdated?: boolean
}

export interface ReviewOptions extends Words {
  state: 'APPROVED' | 'CHANGES_REQUESTED' | 'COMMENTED' | 'PENDING' | 'DISMISSED'
  threads?: (Place & { body: string })[]
}

export class Review extends Post {
  state: ReviewOptions['state']
  readonly commit: string

  constructor(
    readonly pull: Pull,
    options: ReviewOptions,
  ) {
    super('PRR', options)
    this.state = options.state
    this.commit = pull.headOid
  }

  get threads(): Thread[] {
    return this.pull.threads.filter(({ comments }) => comments[0]?.review === this)
  }
}

export class ReviewComment extends Post {
  constructor(
    readonly thread: Thread,
    readonly review: Review,
    body = '',
  ) {
    super('PRRC', { author: review.author, association: review.association, bot: review.bot, body })
  }
}

export class Thread {
  readonly id = newIds('PRRT').id
  readonly comments: ReviewComment[]
  readonly pull: Pull
  readonly path: string
  readonly line: number
  outdated: boolean
  resolved = false

  constructor(review: Review, { path, line, outdated = false, body }: Place & { body: string }) {
    this.pull = review.pull
    this.path = path
    this.line = line
    this.outdated = outdated
    this.comments = [new ReviewComment(this, review, body)]
  }

  /** As on GitHub, a reply comes in a review of its own, which has no body. */
  reply({ body, ...who }: Words): ReviewComment {
    const comment = new ReviewComment(this, this.pull.review({ ...who, state: 'COMMENTED' }), body)
    this.comments.push(comment)
    return comment
  }

  resolve(): void {
    this.resolved = true
  }
}

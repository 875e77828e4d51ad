import { now } from '../graphql-service'
import { Post, type Words } from './basics'
import type { Repo } from './repo'

export interface IssueOptions extends Words {
  number?: number
  title: string
  labels?: string[]
  assignees?: string[]
  state?: 'OPEN' | 'CLOSED'
  comments?: Words[]
  createdAt?: string | number | Date
}

/** Also the base of a pull request, as on GitHub. */
export class Issue extends Post {
  readonly number: number
  readonly comments: Post[] = []
  title: string
  labels: string[]
  assignees: string[]
  state: 'OPEN' | 'CLOSED' | 'MERGED'
  closedAt: string | null

  constructor(
    readonly repo: Repo,
    options: IssueOptions,
    private readonly kind: 'issues' | 'pull' = 'issues',
  ) {
    super(kind === 'pull' ? 'PR' : 'I', options)
    this.number = options.number ?? Math.max(0, ...repo.items.map(({ number }) => number)) + 1
    if (repo.items.some(({ number }) => number === this.number)) throw new Error(`#${this.number} is taken.`)
    this.title = options.title
    this.labels = options.labels ?? []
    this.assignees = options.assignees ?? []
    this.state = options.state ?? 'OPEN'
    this.closedAt = this.state === 'OPEN' ? null : now()
    if (options.createdAt !== undefined) this.createdAt = new Date(options.createdAt).toISOString()
    repo.meet(this)
    for (const words of options.comments ?? []) this.comment(words)
  }

  get url(): string {
    return `${this.repo.url}/${this.kind}/${this.number}`
  }

  comment(words: Words): Post {
    const comment = this.repo.meet(new Post('IC', words))
    this.comments.push(comment)
    this.touch()
    return comment
  }

  close(): void {
    this.state = 'CLOSED'
    this.touch()
    this.closedAt = this.updatedAt
  }
}

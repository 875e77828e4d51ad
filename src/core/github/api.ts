import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises'
import PQueue from 'p-queue'
import { z } from 'zod'
import { oneLine } from '../../shared/text'
import type { Tokens } from '../services/tokens'
import { Connection, TooSlow, type Answer } from './connection'

// In whole PRs. More would risk GitHub's limit of 10 s for a request.
const CAPACITY = 30
const HALVINGS_AT_ONCE = 2
const MUTATION_GAP_MS = 1000

/** Declares a variable and gives its name, so that no outside text is ever part of a query. */
export type Bind = (type: string, value: unknown) => string

/** One top-level field of a query. */
export interface Question<Value> {
  field(bind: Bind): string
  answer: z.ZodType<Value>
  /** The work for GitHub, in whole PRs. */
  weight: number
}

/** GitHub answered, but not this question, or only `part` of it. */
export class Unanswered extends Error {
  constructor(
    message: string,
    readonly isMissing: boolean,
    readonly part: unknown,
  ) {
    super(message)
  }
}

interface Waiting {
  question: Question<unknown>
  resolve(value: unknown): void
  reject(error: unknown): void
}

const cost = z.object({ cost: z.number() })

/** Gathers the questions that are asked together into few requests, sent one at a time. */
export class GitHubApi {
  readonly connection: Connection
  /** Rate-limit points used so far. */
  spent = 0
  private readonly line = new PQueue({ concurrency: 1 })
  private readonly waiting: Waiting[] = []
  private readonly lacking = new Set<string>()
  private capacity = CAPACITY
  private mutatedAt = -Infinity

  constructor(
    readonly host: string,
    tokens: Tokens,
  ) {
    this.connection = new Connection(host, tokens)
  }

  ask<Value>(question: Question<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      if (this.waiting.push({ question, resolve, reject }) === 1) void this.line.add(() => this.sendWaiting())
    })
  }

  /** For a field that an older Enterprise Server lacks, where it would fail the whole query. */
  ifKnown(field: string, rest = ''): string {
    return this.lacking.has(field) ? '' : field + rest
  }

  /** Never retried, since it may have happened although its answer was lost. */
  mutate(name: string, input: object): Promise<void> {
    const type = `${name.charAt(0).toUpperCase()}${name.slice(1)}Input`
    return this.line.add(async () => {
      await sleep(Math.max(0, this.mutatedAt + MUTATION_GAP_MS - performance.now()))
      const mutation = `mutation ${name}($input: ${type}!) { ${name}(input: $input) { clientMutationId } }`
      const { errors } = await this.connection
        .graphql(mutation, { input })
        .finally(() => (this.mutatedAt = performance.now()))
      if (errors[0]) throw new Unanswered(oneLine(errors[0].message), false, null)
    })
  }

  private async sendWaiting(): Promise<void> {
    await nextTurn()
    const left = this.waiting.splice(0)
    for (let halvings = 0; left.length > 0;) {
      let weight = 0
      const batch = left.filter(({ question }, place) => (weight += question.weight) <= this.capacity || place === 0)
      try {
        await this.send(batch)
        left.splice(0, batch.length)
        this.capacity = Math.min(CAPACITY, this.capacity + 1)
      } catch (error) {
        if (error instanceof TooSlow && batch.length > 1) {
          this.capacity = Math.max(1, Math.min(weight, this.capacity) / 2)
          if (error.wasAnswered && halvings++ < HALVINGS_AT_ONCE) continue
        }
        for (const each of left.splice(0)) each.reject(error)
      }
    }
  }

  private async send(batch: Waiting[]): Promise<void> {
    const variables: Record<string, unknown> = {}
    const declared: string[] = []
    const bind: Bind = (type, value) => {
      const name = `v${declared.length}`
      variables[name] = value
      declared.push(`$${name}: ${type}`)
      return `$${name}`
    }
    const fields = batch.map(({ question }, place) => `q${place}: ${question.field(bind)}`).join('\n')
    const query = `query Muster${declared.length > 0 ? `(${declared.join(', ')})` : ''} { rateLimit { cost }\n${fields} }`
    const answer = await this.connection.graphql(query, variables)
    const { size } = this.lacking
    for (const { message } of answer.errors) {
      const [, field] = /^Field '(\w+)' doesn't exist on type/.exec(message) ?? []
      if (field) this.lacking.add(field)
    }
    if (this.lacking.size > size) return this.send(batch)
    if (!answer.data) throw new Error(`${this.host} gave no data: ${oneLine(answer.errors[0]?.message ?? '', 200)}`)
    this.spent += cost.safeParse(answer.data.rateLimit).data?.cost ?? 1
    for (const [place, each] of batch.entries()) settle(each, `q${place}`, answer)
  }
}

function settle(waiting: Waiting, alias: string, { data, errors }: Answer): void {
  const parsed = waiting.question.answer.safeParse(data?.[alias])
  const error = errors.find(({ path }) => !path || path[0] === alias)
  if (parsed.success && !error) return waiting.resolve(parsed.data)
  const message = oneLine(error?.message ?? 'GitHub gave an answer that Muster cannot read.', 200)
  waiting.reject(new Unanswered(message, error?.type === 'NOT_FOUND', parsed.data))
}

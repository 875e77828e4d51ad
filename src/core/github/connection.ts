import { graphql, GraphqlResponseError } from '@octokit/graphql'
import { z } from 'zod'
import { messageOf, oneLine } from '../../shared/text'
import { isCloud, NeedsToken, type Tokens } from '../services/tokens'

// GitHub cuts work off after 10 s.
const TIME_LIMIT_MS = 15_000
const FIRST_PAUSE_MS = 60_000
const LONGEST_PAUSE_MS = 3_600_000

const answer = z.object({
  data: z.record(z.string(), z.unknown()).nullish(),
  errors: z
    .array(z.object({ message: z.string(), type: z.string().optional(), path: z.array(z.unknown()).optional() }))
    .default([]),
})
export type Answer = z.output<typeof answer>

/** A smaller request may succeed. */
export class TooSlow extends Error {
  constructor(
    message: string,
    readonly wasAnswered: boolean,
  ) {
    super(message)
  }
}

/** Speaks HTTP to one GitHub host, and stays silent for as long as its rate limits ask. */
export class Connection {
  pausedUntil = 0
  /** Points left of the hourly budget, which the user shares with gh and the agents. */
  budget: { remaining: number; resetAt: number } | null = null
  private pauses = 0

  constructor(
    readonly host: string,
    private readonly tokens: Tokens,
  ) {}

  /** `given` is a token to try in place of the usual one. */
  async graphql(query: string, variables: Record<string, unknown>, given?: string): Promise<Answer> {
    const token = given ?? (await this.tokens.get(this.host))
    try {
      return await this.post(query, variables, token)
    } catch (error) {
      if (!(error instanceof NeedsToken) || given) throw error
      // It may have been renewed.
      this.tokens.forget(this.host)
      const fresh = await this.tokens.get(this.host)
      if (fresh === token) throw error
      return this.post(query, variables, fresh)
    }
  }

  /** fetch drops the token when it follows a redirect to another origin. */
  async rest(path: string): Promise<Response> {
    this.assertNotPaused()
    const response = await fetch(`${(await this.addresses()).rest}${path}`, {
      headers: { authorization: `token ${await this.tokens.get(this.host)}` },
      signal: AbortSignal.timeout(2 * TIME_LIMIT_MS),
    })
    if (response.status === 403 || response.status === 429) this.pauseIfLimited(response, await response.text())
    return response
  }

  private async addresses(): Promise<{ rest: string; graphql: string }> {
    const env = await this.tokens.environment(this.host)
    const usual = isCloud(this.host) ? `https://api.${this.host}` : `https://${this.host}/api/v3`
    const besideGraphql = env.GITHUB_GRAPHQL_URL?.replace(/\/graphql\/?$/, '').replace(/\/api$/, '/api/v3')
    const rest = (env.GITHUB_API_URL || besideGraphql || usual).replace(/\/+$/, '')
    return { rest, graphql: env.GITHUB_GRAPHQL_URL || `${rest.replace(/\/v3$/, '')}/graphql` }
  }

  private async post(query: string, variables: Record<string, unknown>, token: string): Promise<Answer> {
    this.assertNotPaused()
    const signal = AbortSignal.timeout(TIME_LIMIT_MS)
    const seen: { response?: Response } = {}
    // The client gives no headers with a good answer.
    const request = {
      signal,
      fetch: async (url: string, init: RequestInit) => (seen.response = await fetch(url, init)),
    }
    const { graphql: url } = await this.addresses()
    try {
      const data = await graphql({ ...variables, query, url, request, headers: { authorization: `token ${token}` } })
      this.pauses = 0
      return answer.parse({ data })
    } catch (error) {
      const { response } = seen
      if (signal.aborted) throw new TooSlow(`${this.host} did not answer in time.`, false)
      if (!response)
        throw new Error(`${this.host} cannot be reached: ${oneLine(messageOf(error), 120)}.`, { cause: error })
      this.pauseIfLimited(response, messageOf(error))
      if (error instanceof GraphqlResponseError) return answer.parse(error.response)
      if (response.status === 401) throw await this.tokens.refusal(this.host, token)
      throw this.explain(response.status, error)
    } finally {
      this.noteBudget(seen.response)
    }
  }

  private explain(status: number, error: unknown): Error {
    if (status === 502 || status === 504) return new TooSlow(`${this.host} failed with status ${status}.`, true)
    return new Error(`${this.host} answered with status ${status}: ${oneLine(messageOf(error), 200)}`)
  }

  private noteBudget(response: Response | undefined): void {
    const remaining = response?.headers.get('x-ratelimit-remaining')
    const resetAt = Number(response?.headers.get('x-ratelimit-reset')) * 1000
    if (remaining) this.budget = { remaining: Number(remaining), resetAt }
  }

  private pauseIfLimited({ status, headers }: Response, message: string): void {
    const isSpent = headers.get('x-ratelimit-remaining') === '0'
    if (!isSpent && status !== 429 && !headers.has('retry-after') && !/rate limit/i.test(message)) return
    const asked =
      Number(headers.get('retry-after')) * 1000 ||
      (isSpent && Math.max(0, Number(headers.get('x-ratelimit-reset')) * 1000 - Date.now())) ||
      FIRST_PAUSE_MS * 2 ** this.pauses++
    this.pausedUntil = Date.now() + Math.min(asked, LONGEST_PAUSE_MS)
    this.assertNotPaused()
  }

  private assertNotPaused(): void {
    if (Date.now() >= this.pausedUntil) return
    const time = new Date(this.pausedUntil).toLocaleTimeString('sv')
    throw new Error(`The rate limit of ${this.host} is reached. Muster waits until ${time}.`)
  }
}

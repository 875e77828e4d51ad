import { z } from 'zod'
import { messageOf, oneLine } from '../../shared/text'
import { LINEAR, NeedsToken, remedyFor, type Tokens } from '../services/tokens'
import { parseJson } from '../system/files'

const ADDRESS = 'https://api.linear.app/graphql'
const TIME_LIMIT_MS = 15_000
const USUAL_PAUSE_MS = 60_000

const reply = z.object({
  data: z.unknown().optional(),
  errors: z
    .array(z.object({ message: z.string(), extensions: z.object({ code: z.string().optional() }).optional() }))
    .optional(),
})

export class LinearApi {
  private pausedUntil = 0

  constructor(private readonly tokens: Tokens) {}

  /** `given` is a key to try in place of the usual one. */
  async request<Value>(query: string, variables: object, answer: z.ZodType<Value>, given?: string): Promise<Value> {
    this.assertNotPaused()
    const key = given ?? (await this.tokens.get(LINEAR))
    const response = await fetch((await this.tokens.environment(LINEAR)).LINEAR_API_URL || ADDRESS, {
      method: 'POST',
      headers: {
        authorization: key.startsWith('lin_oauth_') ? `Bearer ${key}` : key,
        'content-type': 'application/json',
      },
      body: JSON.stringify({ query, variables }),
      signal: AbortSignal.timeout(TIME_LIMIT_MS),
    }).catch((error: Error) => {
      throw new Error(`Linear cannot be reached: ${oneLine(messageOf(error.cause ?? error), 120)}.`)
    })
    const { data, errors: [error] = [] } = parseJson(reply, await response.text()) ?? {}
    const code = error?.extensions?.code
    if (code === 'RATELIMITED' || response.status === 429) {
      const resetAt = Number(response.headers.get('x-ratelimit-requests-reset'))
      this.pausedUntil = resetAt > Date.now() ? resetAt : Date.now() + USUAL_PAUSE_MS
      this.assertNotPaused()
    }
    if (code === 'AUTHENTICATION_ERROR' || response.status === 401) {
      this.tokens.forget(LINEAR)
      throw new NeedsToken(`Linear refuses the key. ${remedyFor(LINEAR)}`)
    }
    const parsed = answer.safeParse(data)
    if (parsed.success && !error) return parsed.data
    throw new Error(error ? `Linear says: ${oneLine(error.message)}` : `Linear failed with status ${response.status}.`)
  }

  private assertNotPaused(): void {
    if (Date.now() >= this.pausedUntil) return
    const time = new Date(this.pausedUntil).toLocaleTimeString('sv')
    throw new Error(`The rate limit of Linear is reached. Muster waits until ${time}.`)
  }
}

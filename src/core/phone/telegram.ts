import { setTimeout as sleep } from 'node:timers/promises'
// This build uses Node's own fetch, and brings no other packages along.
import { Api, GrammyError } from 'grammy/web'
import { z } from 'zod'
import { oneLine } from '../../shared/text'
import { formatted } from './pages'
import type { Page } from './record'

const POLL_SECONDS = 30
const TIMEOUT_SECONDS = POLL_SECONDS + 15
const ALERT_CHARACTERS = 100
// Two programs that poll at once take each other's messages, so this one stands back.
const CONFLICT_MS = 60_000

const from = z.object({ id: z.int(), first_name: z.string(), username: z.string().optional() })
const message = z.object({
  message_id: z.int(),
  date: z.number(),
  from,
  chat: z.object({ type: z.literal('private') }),
  text: z.string().default(''),
  reply_to_message: z.object({ message_id: z.int() }).optional(),
})
const press = z.object({ id: z.string(), from, data: z.string(), message: message.pick({ chat: true }) })
// What comes from a group, or has another shape, counts as nothing.
const update = z.object({
  update_id: z.int(),
  message: message.optional().catch(undefined),
  callback_query: press.optional().catch(undefined),
})
export type Message = z.infer<typeof message>
export type Press = z.infer<typeof press>
export type Update = z.infer<typeof update>

/** It never has the cause attached, since that holds the URL, and the URL holds the token. */
export class TelegramFault extends Error {
  constructor(
    text: string,
    /** `refused`: this call will never work. `token`: none will. */
    readonly kind: 'passing' | 'refused' | 'token',
    readonly waitMs?: number,
  ) {
    super(text)
  }
}

interface Sending {
  buttons?: { text: string; callback_data: string }[]
  replyTo?: number
  isSilent?: boolean
}

/** The few calls that Muster makes of the Bot API. */
export class Telegram {
  private readonly api: Api
  /** grammY declares the type of a polyfill. */
  private readonly signal: Parameters<Api['getMe']>[0]
  private writableAt = 0

  constructor(
    private readonly token: string,
    private readonly apiUrl: string,
    private readonly lifetime: AbortSignal,
  ) {
    if (!/^\d+:[\w-]+$/.test(token))
      throw new TelegramFault(
        "That is not a bot's token. @BotFather gives one as digits, a colon and letters.",
        'token',
      )
    this.api = new Api(token, { apiRoot: apiUrl.replace(/\/+$/, ''), timeoutSeconds: TIMEOUT_SECONDS })
    this.signal = lifetime as unknown as typeof this.signal
  }

  async bot(): Promise<{ id: number; name: string }> {
    const { id, username } = await this.ask(this.api.getMe(this.signal))
    return { id, name: `@${username}` }
  }

  /** An offset confirms all updates before it. */
  async updates(offset: number | undefined, wait: boolean): Promise<Update[]> {
    const asked = { offset, timeout: wait ? POLL_SECONDS : 0, allowed_updates: ['message', 'callback_query'] as const }
    return z.array(update).parse(await this.ask(this.api.getUpdates(asked, this.signal)))
  }

  async send(chat: number, page: Page, { buttons = [], replyTo, isSilent }: Sending): Promise<number> {
    const { text, ...format } = formatted(page)
    const other = {
      ...format,
      disable_notification: isSilent,
      reply_markup: buttons.length > 0 ? { inline_keyboard: buttons.map((button) => [button]) } : undefined,
      reply_parameters: replyTo ? { message_id: replyTo, allow_sending_without_reply: true } : undefined,
    }
    return (await this.write(() => this.api.sendMessage(chat, text, other, this.signal))).message_id
  }

  /** Also takes its buttons away. */
  async edit(chat: number, id: number, page: Page): Promise<void> {
    const { text, ...format } = formatted(page)
    await this.write(() => this.api.editMessageText(chat, id, text, format, this.signal))
  }

  /** Ends the button's spinner. Telegram takes this for a short time only, so a failure is left at that. */
  async acknowledge({ id }: Press, text: string, isAlert: boolean): Promise<void> {
    const other = { text: oneLine(text, ALERT_CHARACTERS), show_alert: isAlert }
    await this.api.answerCallbackQuery(id, other, this.signal).catch(() => {})
  }

  private async write<Value>(call: () => Promise<Value>): Promise<Value> {
    await sleep(Math.max(0, this.writableAt - performance.now()), null, { signal: this.lifetime })
    return this.ask(call()).catch((fault: TelegramFault) => {
      this.writableAt = performance.now() + (fault.waitMs ?? 0)
      throw fault
    })
  }

  private async ask<Value>(answer: Promise<Value>): Promise<Value> {
    try {
      return await answer
    } catch (error) {
      throw this.faultOf(error)
    }
  }

  private faultOf(error: unknown): TelegramFault {
    if (!(error instanceof GrammyError))
      return new TelegramFault(`Telegram cannot be reached at ${new URL(this.apiUrl).host}.`, 'passing')
    const { error_code: code, description, parameters } = error
    const said = `Telegram says: ${oneLine(`${code} ${description}`.replaceAll(this.token, '…'))}.`
    if (code === 401 || code === 404)
      return new TelegramFault('Telegram refuses the token. Give a new one: "muster phone pair --token -".', 'token')
    if (code === 409)
      return new TelegramFault(`Another program uses this bot. Give each its own. ${said}`, 'passing', CONFLICT_MS)
    if (code === 429) return new TelegramFault(said, 'passing', (parameters.retry_after ?? 1) * 1000)
    return new TelegramFault(said, code < 500 ? 'refused' : 'passing')
  }
}

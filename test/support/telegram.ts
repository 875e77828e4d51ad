// A loopback Bot API for one bot, which refuses what Telegram refuses.
import { EventEmitter, once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text as readAll } from 'node:stream/consumers'
import { z } from 'zod'
import { hangUpSignal } from './wire'

export const BOT_TOKEN = '4242:AAH-secret_of-the-bot'
export const OWNER = 1001

const button = z.object({
  text: z.string().min(1),
  callback_data: z.string().refine((data) => data !== '' && Buffer.byteLength(data) <= 64, 'BUTTON_DATA_INVALID'),
})
const content = z
  .object({
    chat_id: z.int(),
    text: z.string().trim().min(1, 'message text is empty').max(4096, 'message is too long'),
    parse_mode: z.never("can't parse entities").optional(),
    entities: z.array(z.object({ offset: z.int(), length: z.int().positive() })).default([]),
    reply_markup: z.object({ inline_keyboard: z.array(z.array(button)) }).optional(),
  })
  .refine(({ text }) => !/\p{Cs}/u.test(text), 'text must be encoded in UTF-8')
  .refine(({ text, entities }) => entities.every(({ offset, length }) => offset + length <= text.length), 'bad entity')

export interface BotMessage {
  id: number
  chat: number
  text: string
  buttons: z.infer<typeof button>[]
}

class Refusal extends Error {
  constructor(
    readonly code: number,
    description: string,
    readonly parameters?: object,
  ) {
    super(description)
  }
}

export async function startTelegram() {
  const events = new EventEmitter()
  const messages: BotMessage[] = []
  /** What the bot answered to each press. */
  const alerts: string[] = []
  /** Calls that were malformed, or came before a `retry_after` was over. */
  const offences: string[] = []
  const faults = { outage: false, revoked: false, limitNext: false }
  let pending: { update_id: number }[] = []
  let [lastId, limitedUntil, polls] = [0, 0, 0]

  async function getUpdates(body: unknown, hungUp: AbortSignal) {
    const { offset, timeout } = z.object({ offset: z.int().default(0), timeout: z.int().default(0) }).parse(body)
    const own = ++polls
    events.emit('change')
    pending = pending.filter(({ update_id: id }) => id >= offset)
    const signal = AbortSignal.any([hungUp, AbortSignal.timeout(timeout * 1000)])
    if (pending.length === 0) await once(events, 'change', { signal }).catch(() => {})
    if (own !== polls) throw new Refusal(409, 'Conflict: terminated by other getUpdates request')
    return pending
  }

  function written(body: unknown) {
    if (Date.now() < limitedUntil) offences.push('retry_after was not obeyed')
    if (faults.limitNext) [limitedUntil, faults.limitNext] = [Date.now() + 1000, false]
    if (Date.now() < limitedUntil) throw new Refusal(429, 'Too Many Requests: retry after 1', { retry_after: 1 })
    const { chat_id: chat, text, reply_markup: markup } = content.parse(body)
    return { chat, text, buttons: markup?.inline_keyboard.flat() ?? [] }
  }

  function answer(path: string, body: unknown, hungUp: AbortSignal): unknown {
    const [, token, method] = /^\/bot([^/]*)\/(\w+)$/.exec(path) ?? []
    if (token !== BOT_TOKEN || faults.revoked) throw new Refusal(401, 'Unauthorized')
    if (method === 'getMe') return { id: 4242, is_bot: true, first_name: 'Muster', username: 'shop_bot' }
    if (method === 'getUpdates') return getUpdates(body, hungUp)
    if (method === 'answerCallbackQuery')
      return alerts.push(z.object({ text: z.string().max(200) }).parse(body).text) > 0
    if (method === 'sendMessage') {
      messages.push({ ...written(body), id: ++lastId })
      return { message_id: lastId }
    }
    if (method !== 'editMessageText') throw new Refusal(404, 'Not Found')
    const index = messages.findIndex(({ id }) => id === z.object({ message_id: z.int() }).parse(body).message_id)
    const old = messages[index]
    if (!old) throw new Refusal(400, 'Bad Request: message to edit not found')
    messages[index] = { ...written(body), id: old.id }
    return { message_id: old.id }
  }

  const server = createServer((request, response) => {
    const serve = async () => {
      const body: unknown = JSON.parse((await readAll(request)) || '{}')
      if (faults.outage) return void response.writeHead(502).end('<html>Bad Gateway</html>')
      response.end(JSON.stringify({ ok: true, result: await answer(request.url ?? '', body, hangUpSignal(response)) }))
    }
    serve().catch((error: unknown) => {
      if (!(error instanceof Refusal)) offences.push(String(error))
      const { code, message, parameters } = error instanceof Refusal ? error : new Refusal(400, 'Bad Request')
      response.writeHead(code).end(JSON.stringify({ ok: false, error_code: code, description: message, parameters }))
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  const deliver = <Update extends { update_id: number }>(update: Update) => {
    pending.push(update)
    events.emit('change')
    return update
  }
  const sender = (id: number) => ({ id, is_bot: false, first_name: `User ${id}` })
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    messages,
    alerts,
    offences,
    faults,
    /** Sends an update again, as Telegram does until it is confirmed. */
    deliver,
    isAllConfirmed: () => pending.length === 0,
    write: (text: string, { from = OWNER, type = 'private', replyTo = 0, ageSeconds = 0 } = {}) =>
      deliver({
        update_id: ++lastId,
        message: {
          message_id: lastId,
          date: Math.floor(Date.now() / 1000) - ageSeconds,
          from: sender(from),
          chat: { id: type === 'private' ? from : -1, type },
          text,
          reply_to_message: replyTo ? { message_id: replyTo } : undefined,
        },
      }),
    /** A phone may still show a button that has since been taken away. */
    press({ id, chat, buttons }: BotMessage, label: string, from = OWNER) {
      const data = buttons.find(({ text }) => text.includes(label))?.callback_data
      if (!data) throw new Error(`The message has no button "${label}".`)
      const message = { message_id: id, chat: { id: chat, type: 'private' } }
      return deliver({ update_id: ++lastId, callback_query: { id: `${lastId}`, from: sender(from), message, data } })
    },
    /** Ends the open connections, as a broken network does. */
    cut: () => server.closeAllConnections(),
    close: () => server.close().closeAllConnections(),
  }
}

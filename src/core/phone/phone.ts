import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { applyUpdate, EMPTY_BOARD } from '../../shared/board'
import type { PhoneView } from '../../shared/phone'
import { messageOf } from '../../shared/text'
import type { Clients } from '../clients'
import type { ConfigFile } from '../config/config-file'
import { TELEGRAM, type Tokens } from '../services/tokens'
import { parseJson, readText } from '../system/files'
import { replaceFile } from '../system/replace-file'
import type { Line } from './line'
import { newCode } from './pairing'
import { phoneRecord, type PhoneRecord } from './record'

// Of the messages that are done with, a reply reaches this many.
const SETTLED_KEPT = 200

interface Surroundings extends Pick<Line, 'call' | 'beforeLeaving'> {
  home: string
  config: ConfigFile
  tokens: Tokens
  clients: Clients
  /** Whether a core must follow this one even with no agent running. */
  needCore(isNeeded: boolean): void
}

/** Owns phone.json, and runs the bot while that holds an account or a code. Until then grammY is not loaded. */
export class Phone {
  private readonly path: string
  private record: PhoneRecord | null = null
  private running: AbortController | null = null
  private readonly problems = new Map<string, string>()

  constructor(private readonly around: Surroundings) {
    this.path = join(around.home, 'phone.json')
  }

  get view(): PhoneView {
    const { bot, account, code } = this.record ?? {}
    return {
      state: code ? 'pairing' : account ? 'paired' : 'off',
      bot: bot?.name ?? null,
      account: account?.name ?? null,
      problem: [...new Set(this.problems.values())].join(' ') || null,
      awayAfter: this.around.config.current.phone.awayAfter,
    }
  }

  /** For the board, which leaves a pairing's troubles to Settings. */
  get problem(): string[] {
    const { state, problem } = this.view
    return state === 'paired' && problem ? [`Phone: ${problem}`] : []
  }

  load(): void {
    try {
      const text = readText(this.path)
      this.record = parseJson(phoneRecord, text)
      if (text !== null && !this.record) throw new Error('It is damaged, or from another version.')
      this.restart()
    } catch (error) {
      this.report('pairing', `${this.path} cannot be read. ${messageOf(error)} Pair the phone again.`)
    }
  }

  /** Throws unless Telegram takes the token. */
  async botOf(token: string, signal: AbortSignal): Promise<PhoneRecord['bot']> {
    const { Telegram } = await import('./bot')
    return new Telegram(token, this.around.config.current.phone.apiUrl, signal).bot()
  }

  /** Gives the code. With the same bot, the account that is paired stays so until another sends it. */
  pair(bot: PhoneRecord['bot']): string {
    const code = newCode(Date.now())
    const kept = this.record?.bot.id === bot.id ? this.record : { account: null, handled: [], fetchedAt: 0, sent: [] }
    const record = { ...kept, format: 1 as const, bot, code }
    this.write(record)
    this.record = record
    this.restart()
    return code.digits
  }

  off(): void {
    rmSync(this.path, { force: true })
    this.record = null
    this.restart()
  }

  private restart(): void {
    const { record, around } = this
    this.running?.abort()
    this.problems.clear()
    around.clients.changed()
    if (!record || !(record.account ?? record.code)) return
    const running = (this.running = new AbortController())
    this.run(record, running).catch((error: unknown) => {
      if (!running.signal.aborted) this.report('receiving', messageOf(error))
      running.abort()
    })
  }

  private async run(record: PhoneRecord, running: AbortController): Promise<void> {
    const { config, tokens, clients, call, beforeLeaving } = this.around
    const { signal: lifetime } = running
    let board = EMPTY_BOARD
    // As a client, it also keeps a background core from ending.
    clients.follow((update) => (board = applyUpdate(board, update)), lifetime)
    this.around.needCore(true)
    lifetime.addEventListener('abort', () => this.around.needCore(false))
    const line: Line = {
      record,
      lifetime,
      call,
      beforeLeaving,
      board: () => board,
      isAtDesk: () => clients.isUserAtDesk,
      report: (subject, problem) => lifetime.aborted || this.report(subject, problem),
      save: () => {
        if (lifetime.aborted) return
        this.save(record)
        if (!record.account && !record.code) running.abort()
      },
    }
    const [{ Bot, Telegram }, token] = await Promise.all([import('./bot'), tokens.get(TELEGRAM)])
    await new Bot(line, new Telegram(token, config.current.phone.apiUrl, lifetime)).run()
  }

  /** On a full disk the bot goes on from memory. */
  private save(record: PhoneRecord): void {
    const settled = record.sent.filter(({ waiting, outcome, shownOutcome }) => !waiting[0] && outcome === shownOutcome)
    const dropped = new Set(settled.slice(0, -SETTLED_KEPT))
    record.sent = record.sent.filter((each) => !dropped.has(each))
    try {
      this.write(record)
      this.report('saving', null)
    } catch (error) {
      this.report('saving', `${this.path} was not saved, so a message may come twice: ${messageOf(error)}`)
    }
  }

  private write(record: PhoneRecord): void {
    replaceFile(this.path, `${JSON.stringify(record)}\n`, { mode: 0o600 })
  }

  private report(subject: string, problem: string | null): void {
    if (problem) this.problems.set(subject, problem)
    else this.problems.delete(subject)
    this.around.clients.changed()
  }
}

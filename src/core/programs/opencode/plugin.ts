// Runs inside OpenCode, as a file of its own, so it can share no code with the rest of Muster. OpenCode has no
// transcript to read, and offers its events to other processes only on a TCP port.
import { appendFileSync } from 'node:fs'
import { guard } from './plugin-guard'
import type { Report } from './reports'

interface Message {
  id: string
  role: 'user' | 'assistant'
  modelID: string
  sessionID: string
  /** 0 for a model whose price it does not know. */
  cost?: number
  tokens?: { input: number; output: number; reasoning: number; cache: { read: number; write: number } }
}

type Part = { messageID: string } & (
  | { type: 'text'; text: string; synthetic?: boolean; time?: { end?: number } }
  | { type: 'tool'; tool: string; state: { status: string; input: object } }
)

interface Events {
  'session.created': { info: { id: string; parentID?: string } }
  'session.updated': { info: { id: string; parentID?: string; title: string } }
  'session.status': { status: { type: string } }
  'session.error': { error?: { name: string; data?: { message?: string } } }
  'message.updated': { info: Message }
  'message.part.updated': { part: Part }
  'permission.asked': { id: string; permission: string; patterns: string[]; metadata: { command?: string } }
  'question.asked': { id: string; questions: { question: string; options: { label: string }[] }[] }
  'permission.replied': { requestID: string }
  'question.replied': { requestID: string }
  'question.rejected': { requestID: string }
}
type Event = { [Type in keyof Events]: { type: Type; properties: Events[Type] & { sessionID?: string } } }[keyof Events]

type Status = Omit<Extract<Report, { kind: 'status' }>, 'kind' | 'at'>
type Untimed<Each> = Each extends Report ? Omit<Each, 'at'> : never

const SPOOL = `${process.env.MUSTER_HOME}/agents/${process.env.MUSTER_AGENT}/hooks.jsonl`

function report(fields: Untimed<Report>): void {
  appendFileSync(SPOOL, `${JSON.stringify({ ...fields, at: Date.now() })}\n`)
}

class Reporter {
  private readonly subagents = new Set<string>()
  private readonly dialogs = new Map<string, Status>()
  private conversation = ''
  private promptId = ''
  private reply = ''
  /** How the turn under way will have ended. Null between turns. */
  private outcome: Status | null = null

  /** A subagent's dialogs and tokens are the agent's own. Its turns and words are not. */
  take(event: Event): void {
    const { type, properties } = event
    const isOwn = !this.subagents.has(properties.sessionID ?? '')
    switch (type) {
      case 'session.created':
      case 'session.updated':
        if (properties.info.parentID) this.subagents.add(properties.info.id)
        else if (type === 'session.updated' && properties.info.id === this.conversation)
          this.title(properties.info.title)
        break
      case 'message.updated':
        if (properties.info.role === 'assistant') this.usage(properties.info)
        else if (isOwn && properties.info.id > this.promptId) this.begin(properties.sessionID ?? '', properties.info.id)
        break
      case 'permission.asked': {
        const text = `${properties.permission}: ${properties.metadata.command ?? properties.patterns.join(', ')}`
        this.dialogs.set(properties.id, { state: 'blocked', dialog: 'permission', text })
        return this.status()
      }
      case 'question.asked': {
        const { question, options } = properties.questions[0] ?? { question: '', options: [] }
        const text = `${question} (${options.map(({ label }) => label).join(' · ')})`
        this.dialogs.set(properties.id, { state: 'blocked', dialog: 'question', text })
        return this.status()
      }
      case 'permission.replied':
      case 'question.replied':
      case 'question.rejected':
        this.dialogs.delete(properties.requestID)
        return this.status()
      default:
        if (isOwn) this.turn(event)
    }
  }

  private turn({ type, properties }: Event): void {
    if (type === 'message.part.updated') this.part(properties.part)
    else if (type === 'session.error' && this.outcome) {
      const { name, data } = properties.error ?? {}
      this.outcome =
        name === 'MessageAbortedError' ? { state: 'idle', text: '' } : { state: 'error', text: data?.message ?? '' }
    } else if (type === 'session.status' && properties.status.type === 'idle') this.end()
    else if (type === 'session.status' && !this.outcome) {
      this.outcome = { state: 'done', text: '' }
      this.status()
    }
  }

  private begin(conversation: string, promptId: string): void {
    Object.assign(this, { conversation, promptId, reply: '' })
    report({ kind: 'conversation', id: conversation, transcript: SPOOL })
  }

  private end(): void {
    if (!this.outcome) return
    report({ kind: 'reply', text: this.reply })
    report({ kind: 'status', ...this.outcome })
    this.outcome = null
    this.dialogs.clear()
  }

  private status(): void {
    const [dialog] = this.dialogs.values()
    report({ kind: 'status', ...(dialog ?? { state: this.outcome ? 'working' : 'idle', text: '' }) })
  }

  private title(text: string): void {
    if (!text.startsWith('New session - ')) report({ kind: 'title', text, byUser: false })
  }

  private usage({ id, modelID: model, sessionID, cost, tokens }: Message): void {
    if (!tokens?.output) return
    const { input, output, reasoning, cache } = tokens
    const used = { input, output: output + reasoning, cacheRead: cache.read, cacheWrite: cache.write }
    const subagent = this.subagents.has(sessionID) ? sessionID : undefined
    report({ kind: 'usage', id, model, subagent, tokens: used, usd: cost || undefined })
  }

  private part(part: Part): void {
    if (part.type === 'tool') {
      if (['completed', 'error'].includes(part.state.status))
        report({ kind: 'tool', text: `${part.tool} ${JSON.stringify(part.state.input)}` })
    } else if (part.type !== 'text' || part.synthetic || !part.text) return
    else if (part.messageID === this.promptId) report({ kind: 'prompt', text: part.text })
    else if (part.time?.end) report({ kind: 'message', text: (this.reply = part.text) })
  }
}

function server({ directory }: { directory: string }): object {
  const reporter = new Reporter()
  report({ kind: 'status', state: 'loading', text: '' })
  return {
    ...guard(directory),
    event: ({ event }: { event: Event }) => reporter.take(event),
    // An OpenCode that the agent runs must not report as the agent.
    'shell.env': (_: unknown, { env }: { env: Record<string, string | undefined> }) => {
      env.OPENCODE_CONFIG_CONTENT = process.env.MUSTER_OPENCODE_CONFIG
    },
  }
}

export default { id: 'muster', server }

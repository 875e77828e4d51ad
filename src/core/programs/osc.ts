import { STATUS_OSC, TITLE_OSC } from '../../shared/host-protocol'
import { oneLine } from '../../shared/text'
import type { Fact, FactOf } from '../attention/facts'
import type { Program } from './program'

const STATES: FactOf<'status'>['state'][] = ['idle', 'working', 'blocked', 'done', 'error', 'clear']
const DIALOGS: Record<string, FactOf<'status'>['dialog']> = {
  permission: 'permission',
  question: 'question',
  auth: 'login',
}

function fields(text: string): Record<string, string | undefined> {
  return Object.fromEntries(text.split(':').map((pair) => pair.split(/=(.*)/s))) as Record<string, string>
}

function decode(base64 = ''): string {
  return Buffer.from(base64, 'base64').toString()
}

/** Turns the status and notification sequences that any program may print into facts. One for each terminal. */
export class OscReader {
  /** OSC 99 sends a notification in parts. */
  private parts = { id: '', title: '', body: '' }

  constructor(
    private readonly folder: string,
    private readonly program: Program,
    private readonly configFolder: string | null,
  ) {}

  read(code: number, payload: string, at: number): Fact[] {
    if (code === TITLE_OSC) return this.program.titles?.read(payload, at, this.configFolder ?? '') ?? []
    if (code === STATUS_OSC) {
      const report = fields(payload)
      if (report.id === 'muster/setup') return [{ kind: 'setup', at, running: report.state === 'working' }]
      return report.id ? (this.program.readSideReport?.(report, at) ?? []) : statusFacts(report, this.folder, at)
    }
    const text = oneLine(this.notification(code, payload).filter(Boolean).join(': '))
    return text ? [{ kind: 'notice', at, text }] : []
  }

  private notification(code: number, payload: string): string[] {
    const [head = '', rest = ''] = payload.split(/;(.*)/s)
    // ConEmu uses `9;<1 to 12>;…` for progress bars and the like.
    if (code === 9) return /^([1-9]|1[0-2])$/.test(head) ? [] : [payload]
    if (code === 777) return head === 'notify' ? rest.split(/;(.*)/s) : []
    const { i: id = '', p: part = 'title', d: done = '1', e: encoded } = fields(head)
    if (id !== this.parts.id) this.parts = { id, title: '', body: '' }
    if (part === 'title' || part === 'body') {
      this.parts[part] = (this.parts[part] + (encoded === '1' ? decode(rest) : rest)).slice(0, 2000)
    }
    if (done === '0') return []
    const { title, body } = this.parts
    this.parts = { id: '', title: '', body: '' }
    return [title, body]
  }
}

function statusFacts(report: Record<string, string | undefined>, folder: string, at: number): Fact[] {
  const state = STATES.find((candidate) => candidate === report.state)
  if (!state) return []
  const text = decode(report.msg)
  if (state !== 'blocked') return [{ kind: 'status', at, state, text }]
  return [
    {
      kind: 'status',
      at,
      state,
      dialog: DIALOGS[report.kind ?? ''] ?? 'dialog',
      text: text.replace(/^(approve|answer:) |^dialog open$/, '').replace(`: ${folder}/`, ': '),
    },
  ]
}

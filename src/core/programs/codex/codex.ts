import { homedir } from 'node:os'
import { join } from 'node:path'
import { z } from 'zod'
import type { Environment } from '../../../shared/core-protocol'
import type { Fact } from '../../attention/facts'
import { listFolder } from '../../system/files'
import type { Program } from '../program'
import { input, readScreen, START_UP_DIALOGS } from './input'
import { readLog } from './log'
import { ownSettings, settingsArgs } from './settings'
import { readTranscript } from './transcript'
import { readActions } from './actions'

// The start of the conversation's id, then its name or, until it has one, the whole id.
const TITLE = /^([\da-f-]{29})\.\.\.(?: \| (.*))?$/
const DAY_MS = 86_400_000

function configFolder(env: Environment): string {
  return env.CODEX_HOME || join(env.HOME ?? homedir(), '.codex')
}

export const codex: Program = {
  input,
  takesPrompt: true,
  reportsState: true,
  confirmsPrompts: true,
  canBeReadOnly: true,
  hasTools: true,
  guard: {
    hasSandbox: true,
    switchedOffBy: (_, env) =>
      ownSettings(configFolder(env)).features?.hooks === false ? 'features.hooks = false' : null,
  },
  // Its hook is not told in which folder a command runs, so only the sandbox is sure.
  enforces: ({ writes, effort }) => [
    'maxTurns',
    ...(writes?.length === 0 ? ['writes' as const] : []),
    ...(effort === 'max' ? [] : ['effort' as const]),
  ],
  login: { check: ['login', 'status'], remedy: 'Run "codex login".' },
  config: { variable: 'CODEX_HOME', folder: configFolder },
  providerVariables: /^(OPENAI_(API_KEY|BASE_URL)|CODEX_(API_KEY|ACCESS_TOKEN))$/,
  titles: { pattern: TITLE, read: readTitle },
  findTranscript,
  readTranscript,
  readActions,
  readScreen,
  readLog,

  launch(request) {
    const { resume, model, prompt, env } = request
    const args = [
      ...(resume ? ['resume', resume] : []),
      // With its daemon, the work would go on after the terminal has closed.
      '--no-daemon',
      ...settingsArgs(request, configFolder(env)),
      ...(model ? [`--model=${model}`] : []),
      // Even here, a leading "!" runs a shell command.
      ...(prompt ? ['--', prompt.replace(/^!/, ' !')] : []),
    ]
    return { args, facts: [] }
  },

  readSideReport({ id = '', state }, at) {
    if (!id.startsWith('startup/')) return []
    const text = START_UP_DIALOGS.find(({ report }) => report === id)?.text
    return [{ kind: 'waiting', at, dialog: state === 'blocked' ? 'dialog' : null, text }]
  },
}

/** No flag sets the conversation's id, and hooks would open a review dialog. The title tells it, also after /new. */
function readTitle(title: string, at: number, folder: string): Fact[] {
  const [, idStart = '', name = ''] = TITLE.exec(title) ?? []
  const found = findTranscript(folder, idStart)
  const isUnnamed = name.startsWith(idStart)
  const id = found ? /([\da-f-]{36})\.jsonl$/.exec(found)?.[1] : isUnnamed && z.uuid().safeParse(name).data
  const facts: Fact[] = id ? [{ kind: 'conversation', at, id, transcript: found ?? join(folder, `${id}.jsonl`) }] : []
  // A name that is cut short is the first prompt, of which the transcript has more.
  return name && !isUnnamed && !name.endsWith('...')
    ? [...facts, { kind: 'title', at, text: name, byUser: false }]
    : facts
}

/** An id begins with its time of birth. The folder is named for that day, in a time zone that may not be Muster's. */
function findTranscript(folder: string, id: string): string | null {
  const bornAt = Number.parseInt(id.replace('-', '').slice(0, 12), 16)
  for (const at of [bornAt, bornAt - DAY_MS, bornAt + DAY_MS]) {
    const day = join(folder, 'sessions', ...new Date(at).toISOString().split(/[-T]/, 3))
    const file = listFolder(day).find((name) => name.includes(id) && name.endsWith('.jsonl'))
    if (file) return join(day, file)
  }
  return null
}

import { randomUUID } from 'node:crypto'
import { homedir } from 'node:os'
import { join } from 'node:path'
import type { PermissionMode } from '../../../shared/board'
import type { Environment } from '../../../shared/core-protocol'
import type { Fact, FactOf } from '../../attention/facts'
import { listFolder, readText } from '../../system/files'
import { matchMode } from '../match-mode'
import type { Program } from '../program'
import { asWords } from '../words'
import { input, readScreen } from './input'
import { readLog, readTranscript } from './transcript'

const MODES: Partial<Record<PermissionMode, string>> = {
  manual: 'default',
  acceptEdits: 'auto_edit',
  plan: 'plan',
  bypassPermissions: 'yolo',
}

/** By the sign with which its window title begins. */
const STATES: Record<string, FactOf<'status'>['state']> = {
  '◇': 'at-rest',
  '✦': 'working',
  '⏲': 'working',
  '✋': 'blocked',
}

/** The folder that holds .gemini. */
function configFolder(env: Environment): string {
  return env.GEMINI_CLI_HOME || (env.HOME ?? homedir())
}

/** It takes hooks, tools and instructions only from settings files, which are the user's. So it gets none. */
export const gemini: Program = {
  input,
  takesPrompt: true,
  reportsState: true,
  confirmsPrompts: true,
  forgetsModel: true,
  // After a very short turn, its title can stay at "Working".
  missesTurnEnds: true,
  enforces: () => ['maxTurns'],
  config: { variable: 'GEMINI_CLI_HOME', folder: configFolder },
  providerVariables: /^(GEMINI_API_KEY|GOOGLE_(API_KEY|GEMINI_BASE_URL|GENAI_USE_\w+|CLOUD_PROJECT))$/,
  titles: {
    pattern: new RegExp(`^[${Object.keys(STATES).join('')}]`),
    read: (sign, at) => [{ kind: 'status', at, state: STATES[sign] ?? 'clear', text: '' }],
  },
  findTranscript,
  readTranscript,
  readScreen,
  readLog,

  launch({ env, prompt, model, permissionMode, resume, trusted }) {
    const id = randomUUID()
    const args = [
      resume ? `--resume=${resume}` : `--session-id=${id}`,
      ...(model ? [`--model=${model}`] : []),
      ...(permissionMode ? [`--approval-mode=${matchMode('Gemini CLI', MODES, permissionMode)}`] : []),
      ...(prompt ? [`--prompt-interactive=${asWords(prompt)}`] : []),
    ]
    const at = Date.now()
    // A prompt that comes before it has resumed is lost, or goes to an empty conversation that it then drops.
    const fact: Fact = resume
      ? { kind: 'resuming', at, done: false }
      : { kind: 'conversation', at, id, transcript: join(configFolder(env), id) }
    return { args, env: trusted ? { GEMINI_CLI_TRUST_WORKSPACE: 'true' } : undefined, facts: [fact] }
  },
}

/** The file is there from the start, but counts only once it has a prompt: until then it cannot be resumed. */
function findTranscript(folder: string, id: string): string | null {
  const projects = join(folder, '.gemini', 'tmp')
  const files = listFolder(projects).flatMap((project) => {
    const chats = join(projects, project, 'chats')
    return listFolder(chats).flatMap((name) => (name.endsWith(`-${id.slice(0, 8)}.jsonl`) ? join(chats, name) : []))
  })
  const hasPrompt = (file: string): boolean =>
    (readText(file) ?? '').split('\n').some((line) => readLog(Buffer.from(line))[0]?.kind === 'prompt')
  return files.find(hasPrompt) ?? null
}

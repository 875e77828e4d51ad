import { randomUUID } from 'node:crypto'
import { dirname, join } from 'node:path'
import { z } from 'zod'
import type { Fact } from '../../attention/facts'
import { canCheck } from '../../guards/tools'
import { listFolder, parseJson } from '../../system/files'
import type { Program } from '../program'
import { asWords } from '../words'
import { input, readPage } from './input'
import { readLog } from './log'
import { claudeFolder, ownSettings } from './own-settings'
import { requestFacts } from './requests'
import { rolePlugin, settingsArgs } from './settings'
import { readStatusLine, statusLine } from './status-line'
import { describeSide, readSideReport, readTodos } from './subagents'
import { modeFact, readTranscript, receivedFact } from './transcript'
import { readActions } from './actions'
import { trustFolder } from './trust'

export const claude: Program = {
  input,
  takesPrompt: true,
  reportsState: true,
  confirmsPrompts: true,
  canBeReadOnly: true,
  hasTools: true,
  guard: {
    canAsk: true,
    namesTools: true,
    switchedOffBy: (cwd, env) =>
      ownSettings(z.object({ disableAllHooks: z.boolean() }), cwd, claudeFolder(env))?.disableAllHooks
        ? 'disableAllHooks'
        : null,
  },
  enforces: ({ tools }) => [
    'disallowedTools',
    'writes',
    'effort',
    'hooks',
    ...(canCheck(tools) ? ['tools' as const] : []),
  ],
  login: { check: ['auth', 'status'], remedy: 'Run "claude auth login".' },
  config: { variable: 'CLAUDE_CONFIG_DIR', folder: claudeFolder },
  providerVariables:
    /^(ANTHROPIC_(API_KEY|AUTH_TOKEN|.*BASE_URL)|CLAUDE_CODE_(OAUTH_TOKEN|USE_(BEDROCK|VERTEX|FOUNDRY)))$/,
  trust: trustFolder,
  readTranscript,
  readActions,
  readHook,
  readLog,
  readPage,
  readStatusLine,
  readSideReport,
  describeSide,
  readTodos,
  stateFile: { path: (folder, pid) => join(folder, 'sessions', `${pid}.json`), read: readStateFile },

  launch(request) {
    const { cwd, env, prompt, model, permissionMode, resume, instructions } = request
    const id = randomUUID()
    // Where it will be, unless the path is very long. The SessionStart hook has the last word.
    const transcript = join(claudeFolder(env), 'projects', cwd.replace(/[^A-Za-z0-9]/g, '-'), `${id}.jsonl`)
    const args = [
      ...(resume ? ['--resume', resume] : ['--session-id', id]),
      ...settingsArgs(request, statusLine(cwd, claudeFolder(env))),
      ...(instructions ? [`--append-system-prompt=${instructions}`] : []),
      ...(model ? [`--model=${model}`] : []),
      ...(permissionMode ? ['--permission-mode', permissionMode] : []),
      ...(prompt ? ['--', asWords(prompt)] : []),
    ]
    return {
      args,
      files: rolePlugin(request),
      facts: resume ? [] : [{ kind: 'conversation', at: Date.now(), id, transcript }],
    }
  },

  sideTranscripts(transcript) {
    const folder = join(transcript.replace(/\.jsonl$/, ''), 'subagents')
    return listFolder(folder).flatMap((file) => (file.endsWith('.jsonl') ? join(folder, file) : []))
  },
}

const hook = z.object({
  hook_event_name: z.string(),
  session_id: z.string(),
  transcript_path: z.string(),
  agent_id: z.string().optional(),
  permission_mode: z.string().optional(),
  prompt: z.string().optional(),
  cwd: z.string().optional(),
  tool_name: z.string().default(''),
  tool_input: z.record(z.string(), z.unknown()).default({}),
  last_assistant_message: z.string().nullish(),
})

function readHook(line: Buffer, at: number): Fact[] {
  const event = parseJson(hook, line)
  if (event?.hook_event_name === 'PermissionRequest') {
    const { tool_name: tool, tool_input: given, cwd, agent_id: subagent } = event
    return requestFacts({ kind: 'request', at, tool, input: given, cwd, bySubagent: subagent !== undefined })
  }
  if (!event || event.agent_id) return []
  const facts = modeFact(event.permission_mode, at)
  if (event.hook_event_name === 'SessionStart')
    facts.push({ kind: 'conversation', at, id: event.session_id, transcript: event.transcript_path })
  // The transcript has it too, but 100 ms after the user should have been told.
  if (event.hook_event_name === 'Stop') facts.push({ kind: 'reply', at, text: event.last_assistant_message ?? '' })
  // The end of a subagent or of a background command comes this way too, and is no prompt of the user's.
  if (event.prompt && !event.prompt.startsWith('<task-notification>')) facts.push(receivedFact(event.prompt, at))
  return facts
}

const stateFile = z.object({ sessionId: z.string(), status: z.string().optional(), waitingFor: z.string().optional() })
const DIALOGS: Record<string, 'permission' | 'question'> = {
  'permission prompt': 'permission',
  'input needed': 'question',
}

function readStateFile(text: string, transcript: string, at: number): Fact[] {
  const state = parseJson(stateFile, text)
  if (!state) return []
  return [
    { kind: 'waiting', at, dialog: state.status === 'waiting' ? (DIALOGS[state.waitingFor ?? ''] ?? 'dialog') : null },
    // Follows /clear even where a policy has switched hooks off.
    {
      kind: 'conversation',
      at,
      id: state.sessionId,
      transcript: join(dirname(transcript), `${state.sessionId}.jsonl`),
    },
  ]
}

import { readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, relative } from 'node:path'
import { pathToFileURL } from 'node:url'
import { z } from 'zod'
import type { PermissionMode } from '../../../shared/board'
import { entryFile } from '../../../shared/node/processes'
import { canCheck } from '../../guards/tools'
import { parseJson } from '../../system/files'
import { matchMode } from '../match-mode'
import type { LaunchRequest, Program } from '../program'
import { asWords } from '../words'
import { input } from './input'
import { readHook, readLog } from './reports'

// A copy, since OpenCode cannot read inside the app's archive.
const PLUGIN_FILE = 'opencode-plugin.cjs'
const INSTRUCTIONS_FILE = 'instructions.md'
// The orchestrator waits for agents inside a tool call.
const TOOL_TIMEOUT_MS = 604_800_000

// OpenCode allows all of these by default. The tools of MCP servers are named <server>_<tool>.
const reaching = (action: string): Record<string, string> => ({ '*_*': action, bash: action, webfetch: action })
const MODES: Partial<Record<PermissionMode, Record<string, string>>> = {
  manual: { ...reaching('ask'), edit: 'ask' },
  acceptEdits: reaching('ask'),
  dontAsk: { ...reaching('deny'), edit: 'deny', task: 'deny', question: 'deny' },
  bypassPermissions: {},
}

export const opencode: Program = {
  input,
  takesPrompt: true,
  reportsState: true,
  confirmsPrompts: true,
  canBeReadOnly: true,
  hasTools: true,
  guard: { namesTools: true },
  enforces: ({ tools, disallowedTools }) => [
    'writes',
    'maxTurns',
    ...(canCheck(tools) ? ['tools' as const] : []),
    ...(canCheck(disallowedTools) ? ['disallowedTools' as const] : []),
  ],
  config: {
    variable: 'XDG_DATA_HOME',
    folder: (env) => env.XDG_DATA_HOME || join(env.HOME ?? homedir(), '.local', 'share'),
  },
  providerVariables: /^(OPENCODE|ANTHROPIC|OPENAI|OPENROUTER|GEMINI)_API_KEY$/,
  readHook,
  readLog,

  launch(request) {
    const { env, prompt, model, permissionMode, resume, instructions } = request
    const args = [
      // Its own "last" may be the conversation of another worktree.
      ...(resume && resume !== 'last' ? [`--session=${resume}`] : []),
      ...(model ? [`--model=${model}`] : []),
      ...(permissionMode ? [permissionMode === 'bypassPermissions' ? '--auto' : '--agent=build'] : []),
      ...(prompt ? [`--prompt=${asWords(prompt)}`] : []),
    ]
    // Kept apart, since a resume and the orchestrator's agents inherit this environment.
    const own = env.MUSTER_OPENCODE_CONFIG ?? env.OPENCODE_CONFIG_CONTENT ?? '{}'
    return {
      args,
      env: { MUSTER_OPENCODE_CONFIG: own, OPENCODE_CONFIG_CONTENT: JSON.stringify(settings(request, own)) },
      files: {
        [PLUGIN_FILE]: readFileSync(entryFile('opencode-plugin'), 'utf8'),
        ...(instructions && { [INSTRUCTIONS_FILE]: instructions }),
      },
      facts: [],
    }
  },
}

const table = z.record(z.string(), z.unknown()).default({})
const list = z.array(z.unknown()).default([])
const ownSettings = z.looseObject({ plugin: list, instructions: list, mcp: table, permission: table, agent: table })

/** OpenCode lays these over the user's files. */
function settings(request: LaunchRequest, ownJson: string): object {
  const { cwd, folder, permissionMode, tools, instructions, readable, writable } = request
  const own = parseJson(ownSettings, ownJson)
  if (!own) throw new Error('Muster cannot add to OPENCODE_CONFIG_CONTENT, which is not plain JSON.')
  const allowed = tools?.allowed === 'all' ? ['*'] : (tools?.allowed ?? [])
  const mode = permissionMode && matchMode('OpenCode', MODES, permissionMode)
  const outside = [readable, writable].flatMap((path) => (path ? [[`${path}/*`, 'allow'] as const] : []))
  const permission = {
    ...mode,
    ...Object.fromEntries(allowed.map((tool) => [`muster_${tool}`, 'allow'])),
    ...(outside.length > 0 && { external_directory: Object.fromEntries(outside) }),
    ...(writable && mode?.edit && { edit: { '*': mode.edit, [`${relative(cwd, writable)}/*`]: 'allow' } }),
  }
  const server = tools && { type: 'local', command: [tools.command, ...tools.args], timeout: TOOL_TIMEOUT_MS }
  return {
    ...own,
    plugin: [...own.plugin, pathToFileURL(join(folder, PLUGIN_FILE)).href],
    instructions: [...own.instructions, ...(instructions ? [join(folder, INSTRUCTIONS_FILE)] : [])],
    mcp: { ...own.mcp, ...(server && { muster: server }) },
    permission: { ...own.permission, ...permission },
    // The rules of one of its agents win over the general ones.
    agent: { ...own.agent, ...(permissionMode && { build: { permission } }) },
  }
}

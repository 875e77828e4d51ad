import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { parse } from 'smol-toml'
import { z } from 'zod'
import { commonFolder, gitFolder } from '../../git/head'
import { GUARD_HOOK } from '../../guards/hook'
import { readText } from '../../system/files'
import { matchMode } from '../match-mode'
import type { LaunchRequest } from '../program'
import { MODES, policyOf } from './modes'

// The orchestrator waits for agents inside a tool call, and Codex would give up after a minute.
const TOOL_TIMEOUT_SECONDS = 604_800
// All that a commit or a fetch writes. Hooks and config, which can run code outside the sandbox, stay read-only.
const SHARED_GIT_FOLDERS = ['objects', 'refs', 'logs', 'reftable', 'lfs']

// Codex opens a dialog for a hook whose hash it lacks: that of this JSON, with sorted keys. It vouches for no other hook.
const GUARD_IDENTITY = JSON.stringify({ event_name: 'pre_tool_use', hooks: [GUARD_HOOK] })
const GUARD_TRUST = {
  '/<session-flags>/config.toml:pre_tool_use:0:0': {
    trusted_hash: `sha256:${createHash('sha256').update(GUARD_IDENTITY).digest('hex')}`,
  },
}

type Value = string | number | boolean | Value[] | { [key: string]: Value }

/** Settings for this launch alone. The user's config.toml is only read. */
export function settingsArgs(request: LaunchRequest, configFolder: string): string[] {
  const { cwd, env, permissionMode, lastMode, trusted, instructions, writable, role } = request
  // A resumed conversation remembers its mode, but one that /new starts from it would not.
  const policy = permissionMode ? matchMode('Codex', MODES, permissionMode) : policyOf(lastMode)
  const own = ownSettings(configFolder)
  const folders = [foldersToCommit(cwd) ?? [], writable ?? []].flat()
  const sandbox = role?.writes?.length === 0 ? 'read-only' : policy?.sandbox
  const settings: Record<string, Value | null | undefined> = {
    'tui.terminal_title': ['session-id', 'thread-title'],
    approvals_reviewer: policy?.reviewer,
    projects: trusted && { [trusted]: { trust_level: 'trusted' } },
    developer_instructions: instructions && [own.developer_instructions ?? [], instructions].flat().join('\n\n'),
    // Not --add-dir, with which Codex refuses to start when its sandbox is read-only.
    'sandbox_workspace_write.writable_roots': folders.length > 0 && [
      ...(own.sandbox_workspace_write?.writable_roots ?? []),
      ...folders,
    ],
    'mcp_servers.muster': server(request),
    model_reasoning_effort: role?.effort?.replace('max', 'xhigh'),
    'hooks.PreToolUse': [{ hooks: [GUARD_HOOK] }],
    'hooks.state': GUARD_TRUST,
    // The push guard, also for a user who lets commands inherit few variables.
    'shell_environment_policy.set.GIT_CONFIG_PARAMETERS': env.GIT_CONFIG_PARAMETERS,
  }
  return [
    ...(sandbox ? ['--sandbox', sandbox] : []),
    ...(policy ? ['--ask-for-approval', policy.approval] : []),
    ...Object.entries(settings).flatMap(([key, value]) => (value ? ['-c', `${key}=${inlineToml(value)}`] : [])),
  ]
}

function server({ tools, env }: LaunchRequest): Value | null {
  if (!tools) return null
  const { command, args, allowed } = tools
  return {
    command,
    args,
    // Names only. Agents that the orchestrator spawns get the environment of this server.
    env_vars: Object.keys(env),
    tool_timeout_sec: TOOL_TIMEOUT_SECONDS,
    ...(allowed === 'all'
      ? { default_tools_approval_mode: 'approve' }
      : { tools: Object.fromEntries(allowed.map((tool) => [tool, { approval_mode: 'approve' }])) }),
  }
}

/** Null in a main checkout, whose index lies beside its hooks and config. */
function foldersToCommit(cwd: string): string[] | null {
  const own = gitFolder(cwd)
  const common = own && commonFolder(own)
  if (!own || !common || common === own) return null
  return [own, ...SHARED_GIT_FOLDERS.map((name) => join(common, name)).filter((path) => existsSync(path))]
}

/** Those of the user's settings that Muster's depend on, or would replace and so must repeat. */
const ownSchema = z.object({
  features: z.object({ hooks: z.boolean().optional() }).optional(),
  developer_instructions: z.string().optional(),
  sandbox_workspace_write: z.object({ writable_roots: z.array(z.string()).optional() }).optional(),
})

export function ownSettings(configFolder: string): z.output<typeof ownSchema> {
  try {
    return ownSchema.parse(parse(readText(join(configFolder, 'config.toml')) ?? ''))
  } catch {
    // Codex says what is wrong with the file.
    return {}
  }
}

function inlineToml(value: Value): string {
  if (typeof value !== 'object') return JSON.stringify(value)
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(',')}]`
  const pairs = Object.entries(value).map(([key, part]) => `${JSON.stringify(key)}=${inlineToml(part)}`)
  return `{${pairs.join(',')}}`
}

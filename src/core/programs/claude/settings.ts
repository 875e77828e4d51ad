import { join } from 'node:path'
import { GUARD_HOOK } from '../../guards/hook'
import { MEMORY_TOOLS, toolEntry } from '../../guards/tools'
import type { LaunchRequest } from '../program'

const HOOKED = ['SessionStart', 'UserPromptSubmit', 'PermissionRequest', 'Stop']
const REPORT = { hooks: [{ type: 'command', command: '"$MUSTER_HOME/bin/muster" hook' }] }
const HOOKS = { ...Object.fromEntries(HOOKED.map((event) => [event, [REPORT]])), PreToolUse: [{ hooks: [GUARD_HOOK] }] }
const ROLE_PLUGIN = 'role'

/** Settings for this launch alone. They merge with the user's own. */
export function settingsArgs(request: LaunchRequest, statusLine: object): string[] {
  const { permissionMode, tools, role, folder } = request
  // The user has chosen this mode, so each new agent need not ask again.
  const accepted = permissionMode === 'bypassPermissions' ? { skipDangerousModePermissionPrompt: true } : {}
  const servers = tools && { mcpServers: { muster: { command: tools.command, args: tools.args } } }
  return [
    `--settings=${JSON.stringify({ hooks: HOOKS, permissions: permissions(request), statusLine, ...accepted })}`,
    ...(servers ? [`--mcp-config=${JSON.stringify(servers)}`] : []),
    ...toolArgs(request),
    // In the settings, a misspelt one would open a dialog. The guard refuses MCP tools, since a rule could take Muster's own along.
    ...(role?.disallowedTools ?? []).flatMap((tool) => (tool.startsWith('mcp__') ? [] : `--disallowedTools=${tool}`)),
    ...(role?.hooks ? [`--plugin-dir=${join(folder, ROLE_PLUGIN)}`] : []),
    ...(role?.effort ? [`--effort=${role.effort}`] : []),
  ]
}

/** A role's hooks go in a plugin. After one mistake in the settings, Claude Code would drop them all, and the guard. */
export function rolePlugin({ role }: LaunchRequest): Record<string, string> {
  return role?.hooks ? { [join(ROLE_PLUGIN, 'hooks/hooks.json')]: JSON.stringify({ hooks: role.hooks }) } : {}
}

function permissions({ tools, readable, writable }: LaunchRequest): object {
  const allow = [
    ...(tools?.allowed === 'all' ? ['mcp__muster'] : (tools?.allowed.map((tool) => `mcp__muster__${tool}`) ?? [])),
    // Rules, since --add-dir would open a dialog and allow edits too. Two slashes mark an absolute path.
    ...(readable ? [`Read(/${readable}/**)`] : []),
    ...(writable ? [`Read(/${writable}/**)`, `Edit(/${writable}/**)`] : []),
  ]
  return { allow }
}

/** --tools chooses among the built-in tools only, so Muster's own stay. */
function toolArgs({ readOnly, role, writable }: LaunchRequest): string[] {
  const listed = readOnly ? ['Read', 'Grep', 'Glob'] : role?.tools
  if (!listed || listed.includes('*')) return []
  const builtIn = listed.filter((tool) => !tool.startsWith('mcp__'))
  const names = new Set([...builtIn.map((tool) => toolEntry(tool).name), ...(writable ? MEMORY_TOOLS : [])])
  return [`--tools=${[...names].join(',')}`, ...(builtIn.length === listed.length ? ['--strict-mcp-config'] : [])]
}

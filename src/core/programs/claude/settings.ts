import { GUARD_HOOK } from '../../guards/hook'
import { toolEntry } from '../../guards/tools'
import type { LaunchRequest } from '../program'

const HOOKED = ['SessionStart', 'UserPromptSubmit', 'PermissionRequest', 'Stop']
const REPORT = { hooks: [{ type: 'command', command: '"$MUSTER_HOME/bin/muster" hook' }] }

/** Settings for this launch alone. They merge with the user's own. */
export function settingsArgs(request: LaunchRequest, statusLine: object): string[] {
  const { permissionMode, tools, role } = request
  // The user has chosen this mode, so each new agent need not ask again.
  const accepted = permissionMode === 'bypassPermissions' ? { skipDangerousModePermissionPrompt: true } : {}
  const servers = tools && { mcpServers: { muster: { command: tools.command, args: tools.args } } }
  return [
    `--settings=${JSON.stringify({ hooks: hooks(request), permissions: permissions(request), statusLine, ...accepted })}`,
    ...(servers ? [`--mcp-config=${JSON.stringify(servers)}`] : []),
    ...toolArgs(request),
    ...(role?.effort ? [`--effort=${role.effort}`] : []),
  ]
}

function hooks({ role }: LaunchRequest): Record<string, unknown[]> {
  const all = { ...role?.hooks }
  for (const event of HOOKED) all[event] = [REPORT, ...(all[event] ?? [])]
  return { ...all, PreToolUse: [{ hooks: [GUARD_HOOK] }, ...(all.PreToolUse ?? [])] }
}

function permissions({ tools, readable, writable, role }: LaunchRequest): object {
  const allow = [
    ...(tools?.allowed === 'all' ? ['mcp__muster'] : (tools?.allowed.map((tool) => `mcp__muster__${tool}`) ?? [])),
    // Rules, since --add-dir would open a dialog and allow edits too. Two slashes mark an absolute path.
    ...(readable ? [`Read(/${readable}/**)`] : []),
    ...(writable ? [`Read(/${writable}/**)`, `Edit(/${writable}/**)`] : []),
  ]
  // The guard refuses MCP tools, since a rule could take Muster's own along.
  return { allow, deny: role?.disallowedTools?.filter((tool) => !tool.startsWith('mcp__')) }
}

/** --tools chooses among the built-in tools only, so Muster's own stay. */
function toolArgs({ readOnly, role }: LaunchRequest): string[] {
  const listed = readOnly ? ['Read', 'Grep', 'Glob'] : role?.tools
  if (!listed || listed.includes('*')) return []
  const builtIn = listed.filter((tool) => !tool.startsWith('mcp__'))
  const names = new Set(builtIn.map((tool) => toolEntry(tool).name))
  return [`--tools=${[...names].join(',')}`, ...(builtIn.length === listed.length ? ['--strict-mcp-config'] : [])]
}

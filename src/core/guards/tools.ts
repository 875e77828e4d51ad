// Tools go by Claude Code's names, whatever the program.
export const SHELL_TOOLS = ['Bash', 'Monitor']
export const FILE_TOOLS = ['Write', 'Edit', 'MultiEdit', 'NotebookEdit', 'apply_patch']
/** Those of GitHub's and GitLab's MCP servers that commit to the `branch` that they are given. */
export const PUSH_TOOLS = 'mcp__*{push_files,create_or_update_file,delete_file}'
/** A role with a memory has these for it, whatever its list of tools. */
export const MEMORY_TOOLS = ['Read', 'Write', 'Edit']
/** No role takes these away. The second loads the first. */
export const KEPT_TOOLS = ['mcp__muster__*', 'ToolSearch']

export interface ToolEntry {
  /** A wildcard pattern. */
  name: string
  /** What stands in brackets, as in Bash(git diff:*) and Agent(a, b). */
  detail?: string
}

export function toolEntry(entry: string): ToolEntry {
  const [, name = '', detail] = /^([^(]*)(?:\((.*)\))?/s.exec(entry) ?? []
  const isServer = name.startsWith('mcp__') && name.split('__').length === 2
  return { name: isServer ? `${name}__*` : name === 'Task' ? 'Agent' : name, detail }
}

/** Whether the guard understands every entry of a role's list. */
export function canCheck(entries: string[] = []): boolean {
  return entries.map(toolEntry).every(({ name, detail }) => detail === undefined || ['Bash', 'Agent'].includes(name))
}

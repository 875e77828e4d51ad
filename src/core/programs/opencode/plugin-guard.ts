// The part of the plugin that puts each tool call to the agent's guard, in Claude Code's terms.
import { execFile } from 'node:child_process'
import { resolve } from 'node:path'
import { promisify } from 'node:util'

const GUARD = `${process.env.MUSTER_HOME}/agents/${process.env.MUSTER_AGENT}/guard`

const NAMES = new Map(
  Object.entries({
    bash: 'Bash',
    read: 'Read',
    write: 'Write',
    edit: 'Edit',
    multiedit: 'Edit',
    patch: 'apply_patch',
    apply_patch: 'apply_patch',
    grep: 'Grep',
    glob: 'Glob',
    list: 'Glob',
    task: 'Agent',
    question: 'AskUserQuestion',
    webfetch: 'WebFetch',
    websearch: 'WebSearch',
    todowrite: 'TodoWrite',
    skill: 'Skill',
  }),
)

interface Args {
  filePath?: string
  patchText?: string
  command?: string
  workdir?: string
}

export function guard(directory: string): object {
  let servers: string[] = []
  return {
    config({ mcp = {} }: { mcp?: object }): void {
      servers = Object.keys(mcp).map((name) => name.replace(/[^\w-]/g, '_'))
    },
    // An error stops the tool, and the model reads it.
    async 'tool.execute.before'({ tool }: { tool: string }, { args }: { args: Args }): Promise<void> {
      const own = NAMES.get(tool)
      const [server] = servers.filter((name) => tool.startsWith(`${name}_`)).sort((a, b) => b.length - a.length)
      const call = {
        tool_name: own ?? (server ? `mcp__${server}__${tool.slice(server.length + 1)}` : tool),
        tool_input: own ? { ...args, file_path: args.filePath, command: args.patchText ?? args.command } : args,
        cwd: resolve(directory, (own === 'Bash' && args.workdir) || '.'),
      }
      const running = promisify(execFile)(GUARD)
      running.child.stdin?.on('error', () => {}).end(JSON.stringify(call))
      const { stdout } = await running
      if (!stdout) return
      const answer = JSON.parse(stdout) as { hookSpecificOutput: { permissionDecisionReason: string } }
      throw new Error(answer.hookSpecificOutput.permissionDecisionReason)
    },
  }
}

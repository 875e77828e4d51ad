import { randomUUID } from 'node:crypto'
import type { ShellView } from '../../shared/board'
import type { Environment } from '../../shared/core-protocol'
import type { Core } from '../core'
import { userShell } from '../system/login-shell'
import { terminalEnvironment } from './environment'

// No agent's name has it, so a terminal's id is all that needs to be known of a shell.
const SEPARATOR = '+'

export function shellOf(terminal: string): ShellView | null {
  const [agent, id] = terminal.split(SEPARATOR)
  return agent && id ? { terminal, agent } : null
}

export async function openShell(core: Core, agent: string, base: Environment): Promise<ShellView> {
  const { name, record } = core.fleet.get(agent)
  const terminal = `${name}${SEPARATOR}${randomUUID().slice(0, 8)}`
  const env = terminalEnvironment(core.home, record, base)
  await core.host.run(terminal, { file: userShell(env), args: [], cwd: record.worktree, env })
  return { terminal, agent: name }
}

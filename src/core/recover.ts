import type { Environment } from '../shared/core-protocol'
import type { Grant, HostEvent } from '../shared/host-protocol'
import { withoutMarkers } from '../shared/node/processes'
import type { Agent } from './agents/agent'
import { ownsWorktree } from './agents/record'
import { shellOf } from './agents/shells'
import { endPrograms, fallAsleep, isEnding } from './agents/sleep'
import { isPreparing, undoSpawn } from './agents/start'
import { finishInterrupted } from './archive/interrupted'
import type { Core } from './core'
import { endProcessTrees } from './system/process-tree'
import { PREPARING } from './worktrees/plan'
import { isUntouched } from './worktrees/worktree'

/** Logs an event of the pty host, and only then lets the host drop it. */
export function applyHostEvent({ fleet, shells, host, clients }: Core, hostId: string, event: HostEvent): void {
  fleet.find(event.terminal)?.receive(hostId, event)
  if (shellOf(event.terminal) && event.kind !== 'osc') {
    if (event.kind === 'started') shells.set(event.terminal, event.pid)
    else {
      shells.delete(event.terminal)
      void host.$callEvent('forget', event.terminal)
    }
    clients.changed()
  }
  void host.$callEvent('acknowledge', event.terminal, event.seq)
}

/** Brings what the files say into line with what the pty host has. Every start takes this path, crash or not. */
export async function recover(core: Core, grant: Grant): Promise<void> {
  for (const event of grant.events) applyHostEvent(core, grant.host, event)
  const running = new Map(grant.running.map((info) => [info.terminal, info]))
  for (const [terminal, { pid }] of running) if (shellOf(terminal)) core.shells.set(terminal, pid)
  const env = withoutMarkers(process.env)
  const recovering = core.fleet.all.map(async (agent) => {
    const { latest, everStarted } = agent.knowledge
    agent.terminal = running.get(agent.name) ?? null
    const at = Date.now()
    if (agent.terminal) {
      if (!latest.started) agent.add({ kind: 'started', at, pid: agent.terminal.pid })
    } else if (latest.queued) {
      // After a reboot nothing starts by itself, and the environment of its spawn is gone.
      if (!(await core.host.environment(agent.name))) agent.add({ kind: 'slept', at })
    } else if (!latest.exited && !latest.slept) {
      if (!everStarted && isPreparing(agent) && (await undoCutSpawn(core, agent, env))) return
      // A process that ignores a hang-up outlives the pty host.
      fallAsleep(agent)
    }
    void agent.refresh()
  })
  await Promise.all(recovering)
  // The last core may also have died while putting one to sleep.
  const ending = core.fleet.all.filter((agent) => isEnding(agent) || (agent.pid && agent.knowledge.latest.slept))
  if (ending.length > 0) await endPrograms(core, ending)
  await finishInterrupted(core, env)
}

/** False when the worktree may hold something of value, and so stays. */
async function undoCutSpawn(core: Core, agent: Agent, env: Environment): Promise<boolean> {
  const { record } = agent
  try {
    await endProcessTrees([], (variables) => variables.includes(`${PREPARING}=${record.worktree}`))
    if (ownsWorktree(record) && !(await isUntouched({ cwd: record.worktree, env }, record.start.commit))) {
      agent.note('Its spawn was cut off, so its worktree may be incomplete.')
      return false
    }
    await undoSpawn(core, agent, env)
    return true
  } catch (error) {
    console.error(error)
    return false
  }
}

import type { Agent } from '../agents/agent'
import { shellOf } from '../agents/shells'
import { putToSleep } from '../agents/sleep'
import { until } from '../agents/wait'
import type { Core } from '../core'

// How long a program gets to end its turn, and the pty host to report an exit.
const INTERRUPT_MS = 1500
const EXIT_REPORT_MS = 5000

/** Ends the agents' programs, all that they started, and the user's shells in their worktrees. */
export async function windDown(
  core: Core,
  agents: Agent[],
  { keepShells = false, parked = false } = {},
): Promise<void> {
  await Promise.all(agents.map((agent) => interruptTurn(core, agent)))
  const names = new Set(keepShells ? [] : agents.map(({ name }) => name))
  // Asked of the host, which also knows a shell that has only just been opened.
  const shells = (await core.host.running()).filter(({ terminal }) => names.has(shellOf(terminal)?.agent ?? ''))
  await putToSleep(
    core,
    agents,
    shells.map(({ pid }) => pid),
    parked ? { parked } : {},
  )
  await until(core.fleet, () => agents.every(({ pid }) => !pid), AbortSignal.timeout(EXIT_REPORT_MS))
  await Promise.all(agents.map((agent) => agent.refresh().then(() => core.courier.deliver(agent))))
}

/** A program records the reply that it is streaming when its turn is interrupted, but not when it is hung up on. */
export async function interruptTurn({ host, fleet }: Core, agent: Agent): Promise<void> {
  const { input } = agent.program
  const isInTurn = (): boolean => agent.assess().readiness === 'in-turn'
  if (!input.interrupt || !agent.pid) return
  const look = await host.look(agent.name)
  await agent.refresh()
  // A dialog hides the input box, and the host refuses the key if one has been reported since this look.
  if (!look || !isInTurn() || input.draft(look) === null) return
  const typing = { id: `kill/${agent.knowledge.workingSince}`, stamp: look.stamp, text: input.interrupt }
  if ((await host.type(agent.name, { ...typing, enterAfterMs: null })) === 'typed')
    await until(fleet, () => !isInTurn(), AbortSignal.timeout(INTERRUPT_MS))
}

import { agentsNeedingAttention, type AgentView, type Caller } from '../../shared/agent'
import type { Board } from '../../shared/board'

/** A terminal that has a tab: an agent's own, or a shell in its worktree. */
export interface Pane {
  terminal: string
  agent: AgentView
  isShell: boolean
}

/** In the sidebar's order: by project, then by age, with each shell after its agent. */
export function panesOf({ projects, agents, shells }: Board, before: Pane[] = []): Pane[] {
  const known = new Map(before.map((pane) => [pane.terminal, pane]))
  // A pane that did not change keeps its identity, so views can skip it.
  const pane = (terminal: string, agent: AgentView): Pane => {
    const old = known.get(terminal)
    return old?.agent === agent ? old : { terminal, agent, isShell: terminal !== agent.name }
  }
  const place = (agent: AgentView): number => projects.findIndex(({ name }) => name === agent.project)
  return agents
    .toSorted((a, b) => place(a) - place(b))
    .flatMap((agent) => [
      pane(agent.name, agent),
      ...shells.filter((shell) => shell.agent === agent.name).map((shell) => pane(shell.terminal, agent)),
    ])
}

/** In the order that the user gave the tabs. A pane that came later follows its agent, or its project. */
export function inOrder(panes: Pane[], order: string[]): Pane[] {
  if (order.length === 0) return panes
  const placed = order.flatMap((id) => panes.find(({ terminal }) => terminal === id) ?? [])
  for (const pane of panes.filter(({ terminal }) => !order.includes(terminal))) {
    const { isShell, agent } = pane
    const kin = placed.findLastIndex((other) =>
      isShell ? other.agent === agent : other.agent.project === agent.project,
    )
    placed.splice(kin < 0 && agent.project ? placed.length : kin + 1, 0, pane)
  }
  return placed
}

/** The most urgent agent, or the one after the current one, so that repeating it visits them all. */
export function nextNeedingAttention(callers: Caller[], current: string | null): Caller | undefined {
  const waiting = agentsNeedingAttention(callers)
  return waiting[(waiting.findIndex(({ name }) => name === current) + 1) % waiting.length]
}

/** The nearest pane that stays when this one closes: the next, or else the one before. */
export function neighbourOf(terminal: string | null, panes: Pane[], stays: (pane: Pane) => boolean): Pane | undefined {
  const place = panes.findIndex((pane) => pane.terminal === terminal)
  return panes.slice(place + 1).find(stays) ?? panes.findLast(stays)
}

/** A group is a project, or a team in it as project/team. */
export function isInGroup(agent: AgentView | undefined, group: string | null): boolean {
  return agent !== undefined && (group === agent.project || group === `${agent.project}/${agent.team?.name}`)
}

import { formatBudget } from '../../shared/cost'
import type { Call } from '../commands/command'
import type { Core } from '../core'
import { hasReached, nameOf } from './limits'

/** The user may spawn past a budget, and is told so. Nobody else may, or hand on the work of an agent that is over one. */
export function checkBudgets(core: Core, project: string, wish: { budget?: number; from?: string }, call: Call): void {
  const reached = core.budgets.shared().find((each) => hasReached(each) && (each.project ?? project) === project)
  if (call.role === 'user') {
    if (reached) call.note(`Since ${nameOf(reached)} is used up, a new agent is interrupted after its first reply.`)
    return
  }
  const refuse = (cause: string): never => {
    throw new Error(`Nothing was started, since ${cause}. Only the user can raise a budget.`)
  }
  if (reached) refuse(`${nameOf(reached)} is used up`)
  for (const name of [call.agent, wish.from])
    if (name && core.fleet.find(name)?.knowledge.latest.limit?.over) refuse(`${name} is over budget`)
  const usual = core.config.current.budgets.agent
  if (usual && (wish.budget ?? 0) > usual) refuse(`an agent's budget is at most ${formatBudget(usual)}`)
}

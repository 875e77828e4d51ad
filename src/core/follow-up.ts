import type { Agent } from './agents/agent'
import { governSoon } from './capacity/governor'
import type { Core } from './core'
import { brake } from './cost/brake'
import { syncTicket } from './issues/sync-tickets'
import { watchChecked } from './proof/keep-fresh'
import { proveIfDue } from './proof/prove'
import { cleanUpIdle } from './pulls/cleanup'
import { reactToPulls } from './pulls/reactions'
import { reviewIfDue } from './pulls/review-loop'
import { noticeLanding } from './radar/advice'
import { sweep, sweepSoon } from './radar/sweep'
import { showFollowers } from './roles/follow'
import { attend } from './teams/foreman'

/** What Muster does by itself when an agent changes. */
export function followUpOn(core: Core, agent: Agent): void {
  const run = agent.record.team && core.runs.find(agent.record.project, agent.record.team.name)
  // Later, since the change may be one of several that belong together.
  if (run) setImmediate(attend, core, run)
  core.budgets.notice(agent)
  sweepSoon(core, agent)
  watchChecked(core, agent)
  if (!core.fleet.has(agent)) return
  governSoon(core, agent)
  noticeLanding(core, agent)
  proveIfDue(core, agent)
  void brake(core, agent)
  void showFollowers(core, agent)
  void core.courier.deliver(agent)
  core.poller.notice(agent)
  reviewIfDue(core, agent)
  void syncTicket(core, agent)
}

/** And after each poll, which also comes round when no project is on GitHub. */
export async function followUpOnPoll(core: Core): Promise<void> {
  await reactToPulls(core)
  core.clients.changed()
  for (const agent of core.fleet.all) void syncTicket(core, agent)
  await sweep(core, [])
  await cleanUpIdle(core)
}

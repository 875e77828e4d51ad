import { z } from 'zod'
import { dayOf, formatBudget, GROUPINGS, LIMIT_SCOPES } from '../../shared/cost'
import { messageOf } from '../../shared/text'
import { resume } from '../agents/launch'
import { agentView } from '../agents/view'
import { costReport } from '../cost/report'
import { UsageError } from '../errors'
import { findProject } from '../projects/project'
import { command } from './command'
import * as field from './fields'

const MAX_DAYS = 3660

export const costCommands = {
  cost: command({
    description: 'Show tokens and cost, archived agents included, with budgets, quotas and the cost per merged PR',
    input: z.strictObject({
      by: z
        .enum(GROUPINGS)
        .default('agent')
        .describe(`One row for each ${GROUPINGS.join(', ')}`),
      project: field.project.optional().describe('Only this project'),
      days: z.int().min(1).max(MAX_DAYS).optional().describe('Only this many days, ending with today'),
      csv: z.boolean().optional().describe('Print the rows as CSV'),
      host: field.host,
    }),
    callers: 'anyone',
    readOnly: true,
    prints: 'cost',
    async run(core, { by, project, days }, call) {
      await Promise.all(core.fleet.all.map((agent) => agent.catchUp()))
      const report = costReport(core, { by, days, project: project && findProject(core.config.current, project).name })
      if (report.unpriced.length > 0)
        call.note(
          `No price is known for ${report.unpriced.join(', ')}, which "+" marks. Add one to "prices" in config.yaml.`,
        )
      return report
    },
  }),

  raise: command({
    description: 'Raise the budget or turn limit that holds an agent, which then carries on; or give it a budget',
    input: z.strictObject({
      agent: field.agent,
      to: field.usd.optional().describe('The new budget in dollars; by default, half as much again as is spent'),
      limit: z
        .enum(LIMIT_SCOPES)
        .optional()
        .describe(`One of ${LIMIT_SCOPES.join(', ')}; by default the one that is used up, or else the agent's`),
    }),
    positional: ['agent'],
    callers: 'user',
    prints: 'agents',
    async run(core, input, call) {
      const { fleet, config, budgets } = core
      const agent = fleet.get(input.agent)
      await agent.refresh()
      const over = agent.knowledge.latest.limit?.over
      const scope = input.limit ?? over?.scope ?? 'agent'
      const usd = input.to ?? (scope === over?.scope ? over.raiseTo : undefined)
      if (usd === undefined)
        throw new UsageError(
          `${agent.name} is not over ${input.limit ? 'that' : 'a'} limit. "--to" names a new budget.`,
        )
      const budget = budgets.of(agent).find((each) => each.scope === scope)
      if (!budget && (scope === 'day' || scope === 'project'))
        throw new Error(`${agent.name} has no ${scope} budget. "budgets" in config.yaml sets one.`)
      const stopped = fleet.all.filter(
        ({ knowledge: { latest } }) => latest.braked && latest.slept && latest.limit?.over,
      )
      if (scope === 'day') config.edit(['budgets', 'raised'], { date: dayOf(Date.now()), usd })
      else if (budget?.project) config.edit(['projects', budget.project], { budget: usd })
      else agent.add(scope === 'turns' ? { kind: 'recount', at: Date.now() } : { kind: 'budget', at: Date.now(), usd })
      budgets.review()
      if (budget && budget.spent >= usd) call.note(`${formatBudget(usd)} is no more than has been spent.`)
      for (const each of stopped.filter(({ knowledge }) => !knowledge.latest.limit?.over))
        await resume(core, each, await call.environment()).catch((error: unknown) =>
          call.note(`${each.name} stays asleep. ${messageOf(error)}`),
        )
      return [agentView(agent)]
    },
  }),
}

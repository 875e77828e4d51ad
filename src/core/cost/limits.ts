import { formatBudget, type Overrun } from '../../shared/cost'
import type { Agent } from '../agents/agent'

/** A budget or a `maxTurns`, and how much of it is gone. */
export interface Limit extends Pick<Overrun, 'scope' | 'limit'> {
  spent: number
  project?: string
}

// Enough to be well clear of the warning.
const RAISE_BY = 1.5

/** Sums of prices carry rounding errors. */
export function hasReached({ spent, limit }: Limit, share = 1): boolean {
  return spent >= limit * share - 1e-9
}

export function nameOf({ scope, limit, project }: Limit): string {
  if (scope === 'turns') return `its limit of ${limit} turns for one prompt`
  return `${{ agent: 'its', project: `${project}'s`, day: "today's" }[scope]} budget of ${formatBudget(limit)}`
}

export function overrunOf({ scope, limit, spent }: Limit): Overrun {
  return {
    scope,
    limit,
    raiseTo: scope === 'turns' ? limit : Number((Math.max(limit, spent) * RAISE_BY).toPrecision(2)),
  }
}

/** A reply that ends the turn may be the last that the role allows. */
export function turnsUsedUp(agent: Agent): Limit | undefined {
  const { roundTrips, goesOn, latest } = agent.knowledge
  const limit = agent.record.role?.maxTurns
  if (!limit || roundTrips < limit) return undefined
  const isCut = (goesOn || roundTrips > limit) && agent.assess().state === 'working'
  return isCut || latest.limit?.over?.scope === 'turns' ? { scope: 'turns', limit, spent: roundTrips } : undefined
}

import type { Conflict, Landing } from '../../shared/foresight'

// The search doubles with each step, so past this many it keeps to the likeliest choice.
const EXACT_STEPS = 20_000

/** As many as can land with no update come first. Each of the others needs one, after its last rival. */
export function landingOrder(project: string, agents: string[], conflicts: Conflict[]): Landing[] {
  const rivals = new Map(agents.map((agent) => [agent, new Set<string>()]))
  const behind = new Map<string, string>()
  for (const {
    agents: [a, b],
    base,
  } of conflicts.filter(({ files }) => files.length > 0)) {
    if (!b) behind.set(a, base ?? '')
    else {
      rivals.get(a)?.add(b)
      rivals.get(b)?.add(a)
    }
  }
  const rivalsAmong = (agent: string, others: string[]): string[] =>
    others.filter((other) => rivals.get(agent)?.has(other))
  let steps = 0
  // One with the fewest rivals, or else one of those rivals, is in some largest group.
  const largestGroup = (left: string[]): string[] => {
    const counts = left.map((agent) => rivalsAmong(agent, left).length)
    const calmest = left[counts.indexOf(Math.min(...counts))]
    if (calmest === undefined) return []
    const others = rivalsAmong(calmest, left)
    let best: string[] = []
    for (const agent of others.length > 1 ? [calmest, ...others] : [calmest]) {
      if (best.length > 0 && (steps += left.length) > EXACT_STEPS) break
      const group = [agent, ...largestGroup(left.filter((other) => other !== agent && !rivals.get(agent)?.has(other)))]
      if (group.length > best.length) best = group
    }
    return best
  }
  const contested = agents.filter((agent) => !behind.has(agent) && rivals.get(agent)?.size)
  const free = new Set([
    ...agents.filter((agent) => !behind.has(agent) && !contested.includes(agent)),
    ...largestGroup(contested),
  ])
  const order = [...agents.filter((agent) => free.has(agent)), ...agents.filter((agent) => !free.has(agent))]
  return order.map((agent, place) => ({
    project,
    agent,
    after: [behind.get(agent) ?? [], rivalsAmong(agent, order.slice(0, place))].flat(),
  }))
}

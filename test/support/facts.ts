import { assess, type Evidence } from '../../src/core/attention/assess'
import type { Fact } from '../../src/core/attention/facts'
import { isNews, learn, noKnowledge, type Knowledge } from '../../src/core/attention/knowledge'

/** Of an agent that started at time 0. */
export function knowing(...facts: Fact[]) {
  const knowledge = noKnowledge()
  for (const fact of [{ kind: 'started', at: 0, pid: 1 } as const, ...facts])
    if (isNews(knowledge, fact)) learn(knowledge, fact)
  return knowledge
}

export function assessed(knowledge: Knowledge, now: number, evidence: Partial<Evidence> = {}) {
  return assess(
    {
      knowledge,
      reportsState: true,
      readsScreen: false,
      output: null,
      staleAfterMs: 240_000,
      wokeAt: 0,
      isFollowedUp: false,
      loop: null,
      ...evidence,
    },
    now,
  )
}

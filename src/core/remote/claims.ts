import type { AgentView } from '../../shared/agent'
import type { Claim } from '../../shared/core-protocol'
import { LOCAL, onHost, splitName } from '../../shared/remote'
import { agentView } from '../agents/view'
import type { Core } from '../core'

/** The issues and PRs that agents have on every machine but this one, unreachable ones included. */
export function claimsBeyond({ fleet, remotes }: Core, host: string): Claim[] {
  const agents: AgentView[] = [...(host === LOCAL ? [] : fleet.all.map(agentView)), ...remotes.each('agents')]
  return agents.flatMap(({ name, host: where, project, issue, pr }) =>
    project && where !== host
      ? [issue, pr?.url].flatMap((work) =>
          work ? { agent: where ? name : onHost(name, LOCAL), project: splitName(project).own, work } : [],
        )
      : [],
  )
}

/** The agent elsewhere that has this issue, or the PR with this URL. */
export function claimant(claims: Claim[], project: string, work: string): string | undefined {
  const same = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase()
  return claims.find((claim) => same(claim.project, project) && same(claim.work, work))?.agent
}

import { z } from 'zod'
import type { AgentView } from '../../shared/agent'
import type { Claim } from '../../shared/core-protocol'
import { LOCAL, onHost, splitName } from '../../shared/remote'
import { agentView } from '../agents/view'
import type { Core } from '../core'
import { sameName } from '../github/remotes'
import { parseReference } from '../issues/issue'

const wish = z.object({
  project: z.string(),
  issues: z.array(z.string()).default([]),
  issue: z.string().optional(),
  label: z.unknown().optional(),
  assignee: z.unknown().optional(),
})

/** The spawns from issues that are under way. A filter may find any issue. */
const underWay = new Set<{ project: string; issues: string[] | 'any'; done: Promise<unknown> }>()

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
  return claims.find((claim) => sameName(claim.project, project) && sameName(claim.work, work))?.agent
}

/** Holds a spawn until earlier ones that may take the same issue are over, since only an agent that exists has a claim. */
export async function inTurn(input: unknown, spawn: () => Promise<unknown>): Promise<unknown> {
  const { project: name, issues: listed, issue, label, assignee } = wish.parse(input)
  const project = splitName(name).own
  const issues = (label ?? assignee) ? 'any' : listed.concat(issue ?? []).map(numberOrKey)
  if (issues.length === 0) return spawn()
  const rivals = [...underWay].filter(
    (other) =>
      sameName(other.project, project) &&
      (issues === 'any' || other.issues === 'any' || issues.some((each) => other.issues.includes(each))),
  )
  const own = { project, issues, done: Promise.allSettled(rivals.map(({ done }) => done)).then(spawn) } as const
  underWay.add(own)
  return own.done.finally(() => underWay.delete(own))
}

function numberOrKey(text: string): string {
  const reference = parseReference(text)
  return reference?.source === 'github' ? `${reference.number}` : (reference?.key ?? text.toLowerCase())
}

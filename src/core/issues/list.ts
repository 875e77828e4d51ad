import type { IssueView } from '../../shared/pulls'
import { messageOf } from '../../shared/text'
import { holderOf } from '../agents/spawn'
import type { Call } from '../commands/command'
import type { Core } from '../core'
import { listIssues } from '../github/issues'
import { forgeOf } from '../github/remotes'
import { listTickets } from '../linear/tickets'
import type { Project } from '../projects/project'
import { LINEAR } from '../services/tokens'
import type { IssueFilter } from './issue'

export const MAX_ISSUES = 200

/**
 * The open issues of a project's repository, and the tickets of its Linear team. `browsing` adds, for a project that
 * names no team, the user's own tickets or those that a search finds. A source that fails is reported, and costs only itself.
 */
export async function findIssues(
  core: Core,
  project: Project,
  filter: IssueFilter,
  { browsing, report, call }: { browsing: boolean; report: (problem: string) => void; call: Call },
): Promise<IssueView[]> {
  const { services, fleet } = core
  const forge = await forgeOf(project)
  const team = project.linearTeam
  const hasLinear = team ?? (browsing && (await services.tokens.get(LINEAR).catch(() => null)))
  if (!forge && !hasLinear)
    report(`${project.name} has no GitHub remote and no Linear team. See "muster project set --help".`)
  const assignee = filter.assignee ?? (team || filter.search ? undefined : '@me')
  const sources = [
    async () => (forge ? listIssues(services.github(forge.host), forge, filter, MAX_ISSUES + 1) : []),
    async () => (hasLinear ? listTickets(services.linear, { ...filter, assignee, team }, MAX_ISSUES + 1) : []),
  ].map((list) =>
    list().catch((error: unknown) => {
      report(messageOf(error))
      return []
    }),
  )
  return (await Promise.all(sources))
    .flat()
    .map((issue) => ({ ...issue, takenBy: holderOf(fleet, project.name, issue.key, call) ?? issue.takenBy }))
    .sort((a, b) => b.updatedAt.localeCompare(a.updatedAt))
}

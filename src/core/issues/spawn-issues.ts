import { messageOf, oneLine } from '../../shared/text'
import type { Agent } from '../agents/agent'
import { holderOf, spawnAgents, type SpawnRequest } from '../agents/spawn'
import type { Call } from '../commands/command'
import type { Core } from '../core'
import { UsageError } from '../errors'
import { listBranches } from '../git/base'
import { lookUp, readIssue } from '../github/issues'
import { readPull, type Pull } from '../github/pull'
import { forgeOf, getForge, sameName, slugOf, type Forge } from '../github/remotes'
import { readTicket } from '../linear/tickets'
import { findProject, type Project } from '../projects/project'
import { isShell } from '../prompts/hold'
import { quote } from '../prompts/quote'
import { fillTemplate } from '../prompts/templates'
import { linkFact } from '../pulls/links'
import { claimant } from '../remote/claims'
import { planWorktrees } from '../worktrees/plan'
import { sharedFolder } from '../worktrees/registration'
import { branchFor, getReference, parseReference, type Issue, type IssueFilter, type Reference } from './issue'
import { findIssues, MAX_ISSUES } from './list'

const MAX_BODY_BYTES = 50_000
const MAX_COMMENTS_BYTES = 30_000

interface IssuesRequest extends SpawnRequest, IssueFilter {
  issues: string[]
  force?: boolean
}

interface Batch {
  core: Core
  project: Project
  request: IssuesRequest
  call: Call
  branches: string[]
}

/** One agent for each issue, ticket or PR. What is taken is skipped, and a failure costs only its own issue. */
export async function spawnFromIssues(core: Core, request: IssuesRequest, call: Call): Promise<Agent[]> {
  const project = findProject(core.config.current, request.project)
  const isFiltered = request.label !== undefined || request.assignee !== undefined
  const listed = isFiltered
    ? await findIssues(core, project, request, { browsing: false, report: call.fail, call })
    : []
  const given = [...new Set([...request.issues, ...listed.map(({ key }) => key)])]
  if (given.length > 0 && !given.some(parseReference))
    throw new UsageError(`"${oneLine(given[0] ?? '', 100)}" is no issue, ticket or PR. A command goes after "--".`)
  if (given.length === 0) call.note('No open issue fits.')
  if (given.length > MAX_ISSUES) throw new Error(`That is more than ${MAX_ISSUES} issues. Ask for fewer at a time.`)
  const repo = { cwd: project.path, env: await call.environment() }
  const batch = { core, project, request, call, branches: sharedFolder(project.path) ? await listBranches(repo) : [] }
  const attempt = <Value>(text: string, step: () => Promise<Value[]>): Promise<Value[]> =>
    step().catch((error: unknown) => {
      call.fail(`No agent was started for ${oneLine(text, 100)}. ${messageOf(error)}`)
      return []
    })
  const planned = await Promise.all(
    given.map((text) => attempt(text, async () => (await plan(batch, text)).map((wish) => ({ text, wish })))),
  )
  // The issues share one look at the base, and so their agents are numbered in the order given.
  let shared: ReturnType<typeof planWorktrees> | undefined
  const planOnce: typeof planWorktrees = (...args) => (shared ??= planWorktrees(...args))
  const started = planned
    .flat()
    .map(({ text, wish }) =>
      attempt(text, () =>
        spawnAgents(core, wish, { ...call, id: partOf(call, text) }, wish.target ? planWorktrees : planOnce),
      ),
    )
  return (await Promise.all(started)).flat()
}

function partOf(call: Call, text: string): string {
  return `${call.id}/${text}`
}

async function plan(batch: Batch, text: string): Promise<SpawnRequest[]> {
  const { core, project, request, call } = batch
  // A retry finds the agent that the first try started.
  if (core.fleet.all.some(({ record }) => record.request === partOf(call, text))) return [request]
  const found = await find(core, project, getReference(text))
  const obstacle = 'head' in found ? whyNotPull(batch, found) : whyNotIssue(batch, found)
  if (obstacle) {
    call.note(`Skipped ${'head' in found ? `PR ${found.number}` : `issue ${found.key}`}, which ${obstacle}.`)
    return []
  }
  const wish = 'head' in found ? wishForPull(batch, await getForge(project), found) : wishForIssue(batch, found)
  const runs = { program: request.command?.[0] ?? request.program ?? project.program ?? core.config.current.program }
  if (!isShell({ ...runs, command: request.command ?? null }))
    return [{ ...request, ...wish, prompt: [wish.prompt, request.prompt ?? []].flat().join('\n\n') }]
  call.note('A shell would run the text of an issue, so it is not given to one.')
  return [{ ...request, ...wish, prompt: request.prompt }]
}

async function find(core: Core, project: Project, reference: Reference): Promise<Issue | Pull> {
  if (reference.source === 'linear') {
    const { links, ...ticket } = await readTicket(core.services.linear, reference.key)
    const isPlain = /^\w(?!.*(\.\.|\.lock|\/[./]|[./]$))[\w./-]{0,150}$/.test(ticket.branch)
    const branch = isPlain ? ticket.branch : branchFor(ticket.key, ticket.title)
    return { ...ticket, branch, openPull: await openPullAmong(core, await forgeOf(project), links) }
  }
  const own = reference.host && !project.github ? await forgeOf(project) : await getForge(project)
  const { number, host = own?.host ?? '', owner = own?.owner ?? '', name = own?.name ?? '' } = reference
  const repository = { host, owner, name }
  const api = core.services.github(host)
  const found = await lookUp(api, repository, number)
  if (found.__typename === 'PullRequest') return (await readPull(api, found.id)).pull
  const issue = await readIssue(api, repository, found)
  const key = own && sameName(slugOf(own), slugOf(repository)) ? `${number}` : `${slugOf(repository)}#${number}`
  return { ...issue, key, branch: branchFor(`${number}`, issue.title) }
}

async function openPullAmong(core: Core, forge: Forge | null, links: string[]): Promise<number | null> {
  const open = links.map(parseReference).map(async (link) => {
    if (!forge || link?.source !== 'github' || !sameName(`${link.owner}/${link.name}`, slugOf(forge))) return []
    const found = await lookUp(core.services.github(forge.host), forge, link.number).catch(() => null)
    return found?.__typename === 'PullRequest' && found.state === 'OPEN' ? link.number : []
  })
  return (await Promise.all(open)).flat()[0] ?? null
}

function whyNotIssue({ core, project, request, call }: Batch, { key, isOpen, openPull }: Issue): string | null {
  const holder = holderOf(core.fleet, project.name, key, call)
  if (holder) return `${holder} has`
  if (request.force) return null
  if (openPull) return `has the open PR #${openPull}. "force" starts it anyway`
  return isOpen ? null : 'is closed. "force" starts it anyway'
}

function whyNotPull({ core, project, call }: Batch, { id, url, state }: Pull): string | null {
  const holder = core.pulls.owners().get(id)?.name ?? claimant(call.claims(), project.name, url)
  return state !== 'open' ? `is ${state}` : holder ? `${holder} has` : null
}

type Wish = Partial<SpawnRequest> & { prompt: string }

function wishForIssue({ core, project, request, branches }: Batch, issue: Issue): Wish {
  const { key, title, url, linearId } = issue
  const isTaken = (name: string): boolean =>
    branches.some((other) => sameName(other, name) || other.startsWith(`${name}/`))
  const stem = branches.some((other) => issue.branch.startsWith(`${other}/`)) ? branchFor(key, title) : issue.branch
  let branch = stem
  for (let number = 2; isTaken(branch); number++) branch = `${stem}-${number}`
  const comments = issue.comments.map(({ author, body }) => `Comment by ${oneLine(author)}:\n${body}`).join('\n\n')
  const reference = /^\d+$/.test(key) ? `#${key}` : key
  const prompt = fillTemplate(core.config.current, project, 'issue', {
    issue: reference,
    url,
    title: quote(title),
    body: quote(issue.body, MAX_BODY_BYTES),
    comments: quote(comments, MAX_COMMENTS_BYTES),
    ship: project.reviewLoop
      ? 'Do not push or open a pull request: a reviewer reads your work first.'
      : `Then push the branch and open a pull request whose description says "Fixes ${reference}".`,
  })
  return {
    prompt,
    issue: key,
    branch: request.branch ?? (request.here || !project.base ? undefined : branch),
    facts: [{ kind: 'ticket', at: Date.now(), key, title, url, linearId }],
  }
}

function wishForPull({ core, project }: Batch, forge: Forge, pull: Pull): Wish {
  const { number, url, title, branch, headOwner, repository } = pull
  const names = [forge, ...forge.remotes.values()].map((each) => each?.name)
  if (!names.some((name) => sameName(name, repository.name)))
    throw new Error(`It is in ${slugOf(repository)}, and ${project.name} is ${slugOf(forge)}.`)
  const [remote] = [...forge.remotes].find(([, each]) => sameName((each ?? forge).owner, headOwner)) ?? []
  return {
    prompt: fillTemplate(core.config.current, project, 'pull', { pr: `#${number}`, url, title: quote(title) }),
    target: remote ? `${remote}/${branch}` : url,
    facts: [linkFact(pull, remote ? branch : `pr-${number}`)],
  }
}

import { join } from 'node:path'
import { withoutMarkers } from '../../shared/node/processes'
import { messageOf } from '../../shared/text'
import type { Agent } from '../agents/agent'
import type { Core } from '../core'
import { snapshotOf, type Snapshot } from '../diff/snapshots'
import { basePatterns, fetchRef, listRefs } from '../git/base'
import { gitLine, isAncestor, type Checkout } from '../git/git'
import { rebaseIn } from '../git/head'
import { remembered } from '../git/remembered'
import { findProject, listProjects, type Project } from '../projects/project'
import { alert } from '../prompts/automatic'
import { currentLink } from '../pulls/links'
import { listFolder } from '../system/files'
import { loginEnvironment } from '../system/login-shell'
import { sharedFolder } from '../worktrees/registration'
import { commitOf, footprintOf } from './footprint'
import { Radar, type Side } from './radar'

// Edits come in bursts, and the first seconds belong to the spawn.
const SETTLE_MS = 2000
// Between sweeps it rests this many times as long as the last one took.
const REST = 9
// A plain command gives no sign of its edits but its output.
const PLAIN_EVERY_MS = 15_000

const known = new WeakMap<Agent, { stamp: string; snapshot: Snapshot | null; key: string }>()
const due = new Set<Agent>()
let timer: NodeJS.Timeout | null = null
let restUntil = 0

function isWatched({ record }: Agent): boolean {
  return record.project !== null && record.worktree !== record.repository && !(record.duty ?? record.follows)
}

function stampOf({ knowledge, terminal, program }: Agent): string {
  const { progress, turns, latest } = knowledge
  const printed = program.reportsState ? 0 : Math.floor((terminal?.output?.to ?? 0) / PLAIN_EVERY_MS)
  // Adapters that report no tool calls still report each step.
  const step = program.readActions ? progress.actedAt : latest.status?.at
  return [
    step,
    turns.findLast(({ to }) => to)?.to,
    printed,
    latest.exited?.at,
    latest.landed?.at,
    latest.pull?.at,
  ].join()
}

/** An agent that has shown no activity costs nothing. */
export function sweepSoon(core: Core, agent: Agent): void {
  const isGone = core.fleet.find(agent.name) !== agent
  const isUntried = !known.has(agent) && agent.knowledge.turns.length === 0 && agent.program.reportsState
  if (
    !isWatched(agent) ||
    !agent.knowledge.everStarted ||
    (!isGone && (isUntried || known.get(agent)?.stamp === stampOf(agent)))
  )
    return
  due.add(agent)
  timer ??= setTimeout(
    () => void sweepDue(core),
    Math.max(agent.program.reportsState ? SETTLE_MS : PLAIN_EVERY_MS, restUntil - Date.now()),
  )
}

async function sweepDue(core: Core): Promise<void> {
  const startedAt = Date.now()
  const agents = [...due]
  due.clear()
  await sweep(core, agents).catch(console.error)
  restUntil = Date.now() + REST * (Date.now() - startedAt)
  timer = null
  for (const agent of due) sweepSoon(core, agent)
}

/** Looks at these agents' files afresh, and at each base. Gives what could not be read. */
export async function sweep(core: Core, agents: Agent[]): Promise<string[]> {
  const problems: string[] = []
  for (const project of listProjects(core.config.current)) {
    const own = agents.filter((agent) => isWatched(agent) && agent.record.project === project.name)
    if (own.length > 0 || core.radars.get(project.name)?.sides.size)
      await core.fleet.turns.take([`radar ${project.name}`], () =>
        sweepProject(core, project, own, (text) => problems.push(text)),
      )
  }
  return problems
}

async function sweepProject(
  core: Core,
  project: Project,
  fresh: Agent[],
  report: (text: string) => void,
): Promise<void> {
  const { fleet, radars } = core
  const repo = { cwd: project.path, env: withoutMarkers(process.env) }
  const radar = radars.get(project.name) ?? new Radar(project.name)
  radars.set(project.name, radar)
  const tip = project.base && (await tipOf(repo, project.base))
  if (!project.base || !tip) return
  const members = fleet.all.filter((agent) => isWatched(agent) && agent.record.project === project.name)
  const sides = new Map<string, Side>()
  for (const agent of members) {
    try {
      const last = known.get(agent) ?? { stamp: '', snapshot: null, key: '' }
      if (fresh.includes(agent)) {
        known.set(agent, Object.assign(last, { stamp: stampOf(agent) }))
        last.snapshot = await snapshotOf(core, agent)
      }
      // Half way through a rebase its files are nobody's work. A team's commits are joined at each hand-off.
      const { snapshot } = last
      if (!snapshot || rebaseIn(snapshot.place.folder) || agent.record.team || isMerged(agent, snapshot)) continue
      const key = [snapshot.tree, ...snapshot.parents, tip].join()
      const before = key === last.key && radar.sides.get(agent.name)
      sides.set(agent.name, before || (await sideOf(repo, agent.name, snapshot, tip)))
      last.key = key
    } catch (error) {
      report(`${agent.name} is left out: ${messageOf(error)}`)
    }
  }
  radar.sides.clear()
  for (const [name, side] of sides) radar.sides.set(name, side)
  await radar.update(repo, project.base)
  for (const agent of members.filter((each) => fleet.find(each.name) === each)) warn(core, radar, agent)
  core.clients.changed()
}

/** After a squash its commits differ from the base, and yet there is nothing to land. */
function isMerged(agent: Agent, { parents: [head] }: Snapshot): boolean {
  const link = currentLink(agent)
  return (link?.state === 'merged' && link.head === head) || agent.knowledge.latest.landed?.head === head
}

async function sideOf(repo: Checkout, name: string, { tree, parents }: Snapshot, tip: string): Promise<Side> {
  const commit = await commitOf(repo, tree, parents)
  const start = await gitLine(repo, ['merge-base', commit, tip])
  const [own, gained] = await Promise.all([
    footprintOf(repo, start, commit),
    start === tip ? null : footprintOf(repo, start, tip),
  ])
  return { ...own, name, gained }
}

/** The remote's base, unless the local one has all of it. */
function tipOf(repo: Checkout, base: string): Promise<string | undefined> {
  const shared = sharedFolder(repo.cwd) ?? repo.cwd
  const remotes = listFolder(join(shared, 'refs/remotes')).map((remote) => `refs/remotes/${remote}/${base}`)
  const files = ['packed-refs', 'reftable/tables.list', `refs/heads/${base}`, ...remotes].map((file) =>
    join(shared, file),
  )
  return remembered(['tip', repo.cwd, base], files, async () => {
    const refs = await listRefs(repo, [`refs/heads/${base}`, ...basePatterns(base).slice(1)])
    const local = refs.get(`refs/heads/${base}`)
    const theirs = refs.get(`refs/remotes/${local?.remote || 'origin'}/${base}`)?.commit
    return !theirs || (local && (await isAncestor(repo, theirs, local.commit))) ? local?.commit : theirs
  })
}

/** A PR has merged, so the remote's base has moved. */
export async function fetchBase(core: Core, project: string): Promise<void> {
  const { path, base } = findProject(core.config.current, project)
  const repo = { cwd: path, env: await loginEnvironment() }
  const remote = (await listRefs(repo, [`refs/heads/${base}`])).get(`refs/heads/${base}`)?.remote
  if (remote && remote !== '.') await fetchRef(repo, remote, `refs/heads/${base}`, `refs/remotes/${remote}/${base}`)
}

/** The younger of a pair is the one to be told. Rivals from one spawn are meant to differ, and a PR has its own reaction. */
function warn({ fleet }: Core, { meetings }: Radar, agent: Agent): void {
  const own = meetings.filter(({ agents: [first, second], files }) => {
    if (files.length === 0 || (second ?? first) !== agent.name) return false
    return second ? fleet.find(first)?.record.request !== agent.record.request : currentLink(agent)?.state !== 'open'
  })
  const rivals = own.map(({ agents, base }) => base ?? agents[0])
  const files = [...new Set(own.flatMap((meeting) => meeting.files))]
  alert(
    agent,
    'conflict',
    own.length > 0 ? { cause: rivals.join(), text: `with ${rivals.join(', ')} in ${files.join(', ')}` } : null,
  )
}

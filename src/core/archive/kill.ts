import { randomUUID } from 'node:crypto'
import { mkdirSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import PQueue from 'p-queue'
import type { KilledAgent } from '../../shared/archive'
import type { Environment } from '../../shared/core-protocol'
import { messageOf, oneLine } from '../../shared/text'
import type { Agent } from '../agents/agent'
import { ownsWorktree } from '../agents/record'
import { isStarting } from '../agents/sleep'
import { agentView } from '../agents/view'
import { until } from '../agents/wait'
import type { Call } from '../commands/command'
import type { Core } from '../core'
import { git, unobserved } from '../git/git'
import { mark } from '../prompts/hold'
import { loginEnvironment } from '../system/login-shell'
import { register, registrationOf, sharedFolder } from '../worktrees/registration'
import { deleteMergedBranch } from './branch'
import { findShelf, getEntry, readEntry, shelfOf, writeEntry, type Entry, type SavedWork, type Shelf } from './entry'
import { hasServed, intend, readJournal, retract } from './journal'
import { resolveCommits, saveWork } from './save-work'
import { clearShelf, movingFolders, shelve, unshelve } from './shelve'
import { keepTranscripts } from './transcripts'
import { windDown } from './wind-down'

const NOT_SENT = 'its agent was killed before it was sent'

const saves = new PQueue({ concurrency: 2 * availableParallelism() })

export type Caller = Pick<Call, 'id' | 'environment' | 'note' | 'fail'>

/** For a kill that nobody waits for. */
export function byMuster(): Caller {
  return { id: randomUUID(), environment: loginEnvironment, note() {}, fail: console.error }
}

/** Archives what it can. An agent that fails is reported through `call`, and stays in the fleet. */
export function killAgents(core: Core, given: string[], call: Caller): Promise<KilledAgent[]> {
  const { fleet, home } = core
  // Their folder is about to go.
  const withFollowers = given.flatMap((name) => [name, ...fleet.followersOf({ name }).map((follower) => follower.name)])
  const names = [...new Map(withFollowers.map((name) => [name.toLowerCase(), name])).values()]
  // Of two kills that race, both succeed.
  const wasInFleet = new Set(names.filter((name) => fleet.find(name)))
  return fleet.turns.take(names, async () => {
    const agents = names.flatMap((name) => fleet.find(name) ?? []).filter((agent) => !wasRestoredSince(agent, call))
    await archiveAll(core, agents, call)
    return names.flatMap((name) => {
      const shelf = findShelf(home, name)
      if (shelf && (wasInFleet.has(name) || hasServed(shelf.agent, call.id))) {
        const agent = agents.find((each) => each.name === shelf.name) ?? fleet.read(shelf.agent)
        return report(agent, getEntry(shelf), shelf, call)
      }
      if (!fleet.find(name)) call.fail(fleet.whyMissing(name))
      return []
    })
  })
}

function wasRestoredSince({ folder }: Agent, call: Caller): boolean {
  return readJournal(folder)?.belongs === 'fleet' && hasServed(folder, call.id)
}

async function archiveAll(core: Core, chosen: Agent[], call: Caller): Promise<void> {
  const { fleet } = core
  if (chosen.length === 0) return
  const failHeldPrompts = (agent: Agent): void => {
    if (!chosen.includes(agent)) return
    for (let held; ([held] = agent.knowledge.prompts.inStage('held')) && held;) mark(agent, held, 'failed', NOT_SENT)
  }
  const keepGoing = async (agent: Agent, step: Promise<unknown>): Promise<Agent[]> => {
    try {
      await step
      return [agent]
    } catch (error) {
      call.fail(`${agent.name} was not archived, and nothing of it was removed: ${messageOf(error)}`)
      return []
    }
  }
  const env = await call.environment()
  fleet.on('change', failHeldPrompts)
  try {
    for (const agent of chosen) fleet.setLeaving(agent, true)
    // A spawn or a resume that is under way gets to its end first.
    await until(fleet, () => !chosen.some((agent) => isStarting(core, agent)), new AbortController().signal)
    const intents = chosen
      .filter((agent) => fleet.has(agent))
      .map((agent) => keepGoing(agent, intend(agent.folder, 'archive', call.id)))
    const agents = (await Promise.all(intents)).flat()
    await windDown(core, agents)
    await Promise.all(
      agents.map((agent) =>
        keepGoing(
          agent,
          saves.add(() => archive(core, agent, env)),
        ),
      ),
    )
  } finally {
    fleet.off('change', failHeldPrompts)
    for (const agent of chosen) fleet.setLeaving(agent, false)
  }
}

/** Each step can be taken twice, so the next core finishes a kill by starting it again. */
async function archive(core: Core, agent: Agent, env: Environment): Promise<void> {
  const { record } = agent
  const shelf = shelfOf(core.home, agent.name)
  let entry = readEntry(shelf)
  try {
    if (agent.pid) throw new Error(`its program (process ${agent.pid}) does not end.`)
    entry ??= await writeEntry(shelf, await save(agent, shelf, env))
    await shelve(movingFolders(record, shelf, entry))
  } catch (error) {
    if (entry) await unshelve(movingFolders(record, shelf, entry))
    await clearShelf(shelf)
    await retract(agent.folder, 'fleet')
    throw error
  }
  // A branch that stays does no harm.
  if (entry.work) await deleteMergedBranch(core.config.current, agent, entry.work, env).catch(console.error)
  core.fleet.moveOut(agent, shelf.agent)
}

async function save(agent: Agent, shelf: Shelf, env: Environment): Promise<Entry> {
  const { name, project, summary, branch } = agentView(agent)
  mkdirSync(shelf.folder, { recursive: true, mode: 0o700 })
  const work = await saveWorktree(agent, shelf, env)
  return {
    format: 1,
    name,
    project,
    summary,
    branch: work?.branch?.name ?? branch,
    archivedAt: Date.now(),
    request: agent.record.request,
    work,
    transcripts: await keepTranscripts(agent, shelf),
    bytes: null,
    expired: null,
    emptiedBy: null,
  }
}

async function saveWorktree({ record }: Agent, shelf: Shelf, env: Environment): Promise<SavedWork | null> {
  const shared = sharedFolder(record.repository)
  if (!ownsWorktree(record) || !shared) return null
  let folder = registrationOf(shared, record.worktree)
  if (!folder) {
    const repo = { cwd: record.repository, env }
    const branch = `refs/heads/${record.start.branch}`
    const [tip, start] = await resolveCommits(repo, [branch, record.start.commit])
    const head = tip ?? start
    if (!head) return null
    folder = await register(repo, record.worktree, { head, index: head, scratch: shelf.scratch })
    if (tip) await git(unobserved({ cwd: folder, env: { ...env, GIT_DIR: folder } }), ['symbolic-ref', 'HEAD', branch])
  }
  return saveWork({ cwd: record.worktree, env }, folder, record.name)
}

function report(agent: Agent, { work, branch }: Entry, shelf: Shelf, call: Caller): KilledAgent {
  const { name, record, knowledge } = agent
  const whereabouts = work
    ? `Its work is saved as ${work.ref}.`
    : ownsWorktree(record)
      ? `Its repository is gone, so there is no ref. Any files that it had are in ${shelf.worktree}.`
      : record.follows
        ? `It worked in the folder of ${record.follows}.`
        : `${record.worktree} is left as it is.`
  call.note(`${name} is archived. ${whereabouts}`)
  for (const { text, reason } of knowledge.prompts.inStage('failed'))
    if (reason === NOT_SENT) call.note(`${name} never got this prompt, which is archived with it: ${oneLine(text, 80)}`)
  // That its folder has gone is no cause for a warning now.
  return { ...agentView(agent), branch, warnings: [], ref: work?.ref ?? null }
}

import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Environment } from '../../shared/core-protocol'
import { messageOf } from '../../shared/text'
import type { Agent } from '../agents/agent'
import { resume } from '../agents/launch'
import type { AgentRecord } from '../agents/record'
import type { Core } from '../core'
import { git, unobserved } from '../git/git'
import { commonFolder, gitFolder } from '../git/head'
import { findProject, worktreeSettingsOf } from '../projects/project'
import { isPresent, removeFolder } from '../system/move'
import { carryInto, findCarried } from '../worktrees/carry'
import { includeWorktreeConfigs } from '../worktrees/exclude'
import { register, registrationOf, sharedFolder } from '../worktrees/registration'
import { fillSubmodules } from '../worktrees/worktree'
import { reclaimBranch } from './branch'
import { getEntry, getShelf, type Entry, type SavedWork, type Shelf } from './entry'
import { hasServed, intend, readJournal } from './journal'
import type { Caller } from './kill'
import { resolveCommits } from './save-work'
import { clearShelf, movingFolders, unshelve } from './shelve'
import { returnTranscripts } from './transcripts'

type Note = (text: string) => void

/** Brings an agent back and resumes it. If only the resume fails, it is in the fleet, asleep. */
export function restoreAgent(core: Core, name: string, call: Caller): Promise<Agent> {
  const { fleet, home } = core
  // Of two restores that race, both succeed.
  const wasArchived = !fleet.find(name)
  return fleet.turns.take([name], async () => {
    const env = await call.environment()
    let agent = fleet.find(name)
    if (agent && !wasArchived && !hasServed(agent.folder, call.id))
      throw new Error(`${agent.name} is not archived. If it is asleep, "muster resume ${agent.name}" starts it.`)
    if (!agent) {
      const shelf = getShelf(home, name)
      try {
        if (readJournal(shelf.agent)?.belongs !== 'fleet') {
          if (hasServed(shelf.agent, call.id)) throw new Error('it has been killed again since.')
          await prepare(core, shelf, env)
        }
        await intend(shelf.agent, 'fleet', call.id)
        agent = await bringBack(core, shelf, env, call.note)
      } catch (error) {
        throw new Error(`${shelf.name} was not restored, and nothing of it is lost: ${messageOf(error)}`, {
          cause: error,
        })
      }
    }
    await resume(core, agent, env).catch((error: unknown) =>
      call.fail(`${name} is restored, but was not resumed. ${messageOf(error)}`),
    )
    return agent
  })
}

/** Does all that is likely to fail, while nothing has left the archive. */
async function prepare(core: Core, shelf: Shelf, env: Environment): Promise<void> {
  const entry = getEntry(shelf)
  const { record } = core.fleet.read(shelf.agent)
  const rival = record.duty === 'orchestrator' && core.fleet.all.find((other) => other.record.duty === 'orchestrator')
  if (rival) throw new Error(`there is one orchestrator at a time. Run "muster kill ${rival.name}" first.`)
  if (record.project && !core.config.current.projects[record.project])
    throw new Error(`its project was removed. Run "muster project add ${record.repository} --name ${record.project}".`)
  for (const [inUse] of movingFolders(record, shelf, entry))
    if (isPresent(inUse)) throw new Error(`${inUse} is in the way. Move it, and try again.`)
  if (!entry.work) return
  const shared = sharedFolder(record.repository)
  if (!shared || !(await resolveCommits({ cwd: record.repository, env }, [entry.work.commit]))[0]) {
    const files = isPresent(shelf.worktree) ? ` Its files are in ${shelf.worktree}.` : ''
    throw new Error(`${record.repository} no longer has its commits. Put that repository back.${files}`)
  }
  if (!isPresent(shelf.worktree)) await checkOutSavedFiles(shared, shelf, entry.work, env)
}

async function checkOutSavedFiles(shared: string, shelf: Shelf, work: SavedWork, env: Environment): Promise<void> {
  const files = join(shelf.scratch, 'files')
  await removeFolder(shelf.scratch)
  mkdirSync(files, { recursive: true })
  const places = { GIT_DIR: shared, GIT_WORK_TREE: files, GIT_INDEX_FILE: join(shelf.scratch, 'index') }
  const checkOut = ['read-tree', '--reset', '-u', '--no-sparse-checkout', '--no-recurse-submodules', work.commit]
  await git(unobserved({ cwd: files, env: { ...env, ...places } }), checkOut)
  renameSync(files, shelf.worktree)
}

/** Each step can be taken twice, so the next core, or the next try, finishes a restore by starting it again. */
export async function bringBack(core: Core, shelf: Shelf, env: Environment, note: Note): Promise<Agent> {
  const entry = getEntry(shelf)
  let { record } = core.fleet.read(shelf.agent)
  await unshelve(movingFolders(record, shelf, entry))
  if (entry.work) record = await reconnect(record, shelf, entry.work, env, note)
  if (entry.work && entry.emptiedBy) await refurnish(core, record, env, note)
  await returnTranscripts(shelf, entry.transcripts)
  describeLosses(entry).forEach(note)
  const agent = core.fleet.moveIn(shelf.agent, record)
  if (agent.record.port !== record.port)
    note(`Another agent has the ports that ${agent.name} had, so its own now start at ${agent.record.port}.`)
  await clearShelf(shelf)
  await agent.refresh()
  return agent
}

async function reconnect(
  record: AgentRecord,
  shelf: Shelf,
  work: SavedWork,
  env: Environment,
  note: Note,
): Promise<AgentRecord> {
  const { worktree, repository, start } = record
  const anew = { head: work.head ?? work.commit, index: work.index, scratch: shelf.scratch }
  const folder =
    registrationOf(sharedFolder(repository) ?? repository, worktree) ??
    (await register({ cwd: repository, env }, worktree, anew))
  const dotGit = join(worktree, '.git')
  // The agent has made a repository of its own there, which is not Muster's to replace.
  if (gitFolder(worktree) === dotGit) return record
  writeFileSync(dotGit, `gitdir: ${folder}\n`)
  includeWorktreeConfigs(commonFolder(folder))
  if (!work.branch) return record
  const branch = await reclaimBranch({ cwd: worktree, env }, folder, record.name, work.branch)
  if (branch === work.branch.name) return record
  note(`${work.branch.name} has moved or is in use, and is left as it is. ${record.name} is now on ${branch}.`)
  return { ...record, start: start && { ...start, branch } }
}

/** Gives a worktree that came from its ref what a new one gets. */
async function refurnish({ config }: Core, record: AgentRecord, env: Environment, note: Note): Promise<void> {
  const checkout = { cwd: record.worktree, env }
  await fillSubmodules(checkout, note)
  if (!record.project || !gitFolder(record.repository)) return
  const lists = worktreeSettingsOf(config.current, findProject(config.current, record.project))
  await carryInto(checkout, await findCarried({ cwd: record.repository, env }, lists, note), note)
}

function describeLosses({ name, emptiedBy, expired, transcripts, work }: Entry): string[] {
  const isPruned = transcripts.some((path) => !existsSync(path))
  return [
    emptiedBy && work && `The archive of ${name} was emptied, so it comes from ${work.ref}, without its ignored files.`,
    isPruned && `A transcript of ${name} is gone, from the archive and from its program.`,
    !emptiedBy && expired?.length && `These had expired, and need to be rebuilt: ${expired.join(', ')}.`,
  ].filter((text) => typeof text === 'string')
}

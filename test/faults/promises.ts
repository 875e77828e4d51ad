import { join } from 'node:path'
import { listFolder, readText } from '../../src/core/system/files'
import { isRunning, processesOf, procFile } from '../support/fleet'
import { ASKER, dialogIsLeftAlone } from './bystanders'
import { handoffsHold } from './crew'
import { agentOf, promptsRecorded, turnsOf } from './recorder'
import { processesOfApp, windowFaults } from './window'
import type { World } from './world'

type Check = (world: World) => Iterable<string>

function* workIsKept({ sandbox, repo, work, fleet, archived }: World) {
  for (const [name, { files, head }] of work) {
    const worktree = fleet.find((agent) => agent.name === name)?.worktree
    const ref = `refs/muster/archive/${name}`
    if (!worktree && !archived.includes(name)) yield `lost agent: ${name}`
    const folder = worktree ?? join(sandbox.musterHome, 'archive', name, 'worktree')
    const saved = worktree ? files : sandbox.git(repo, 'ls-tree', '--name-only', ref).split('\n')
    for (const file of files)
      if (readText(join(folder, file)) !== file || !saved.includes(file)) yield `lost edit: ${file} of ${name}`
    if (head && sandbox.git(worktree ?? repo, 'rev-parse', worktree ? 'HEAD' : `${ref}^1`) !== head)
      yield `lost commit: ${head} of ${name}`
  }
}

function* agentsRunOn({ spared }: World) {
  for (const [name, pid] of spared) if (!isRunning(pid)) yield `ended by the fault: ${name}`
}

function* promptsArriveOnce({ sandbox, prompts, fleet }: World) {
  const received = promptsRecorded(sandbox).filter((text) => !text.startsWith('Task '))
  for (const text of received) if (!prompts.has(text)) yield `garbled prompt: ${text}`
  for (const [text, prompt] of prompts) {
    const copies = received.filter((each) => each === text)
    if (copies.length > 1) yield `prompt sent twice: ${text}`
    if (copies.length > 0 && prompt.delivery === 'failed') yield `prompt called failed, but sent: ${text}`
    const agent = fleet.find(({ name }) => name === prompt.agent)
    const shown = agent?.prompts.find((each) => each.text === text)?.delivery
    if (shown === 'failed' || shown === 'unconfirmed') prompt.isReported = true
    // That of an archived agent is judged when it comes back.
    const mayWait =
      prompt.delivery === 'queued' && (!agent || (shown === 'queued' && (!agent.pid || agent.name === ASKER)))
    if (copies.length === 0 && !prompt.isReported && !mayWait) yield `lost prompt: ${text} (${shown ?? 'not shown'})`
  }
}

function* nothingIsOrphaned({ sandbox, repo, fleet, archived, app, doomed }: World) {
  const own = ['core.cjs', 'pty-host.cjs'].map((entry) => processesOf(sandbox, entry)[0])
  if (app) own.push(...processesOfApp(app))
  for (const pid of doomed.filter(isRunning))
    yield `orphan process of the app: ${procFile(pid, 'cmdline').slice(0, 120)}`
  for (const pid of processesOf(sandbox).filter((each) => !own.includes(each))) {
    const state = fleet.find(({ name }) => name === agentOf(pid))?.state ?? 'gone'
    if (state === 'asleep' || state === 'gone')
      yield `orphan process: ${procFile(pid, 'cmdline').replaceAll('\0', ' ').slice(0, 80)} of ${agentOf(pid)} (${state})`
  }
  const names = fleet.map(({ name }) => name)
  const folders = [
    [join(sandbox.musterHome, 'agents'), names],
    [join(sandbox.musterHome, 'worktrees'), names],
    [join(repo, '.git/worktrees'), names],
    [join(sandbox.musterHome, 'archive'), archived],
    [join(repo, '.git/refs/heads'), ['main', 'crew', ...names, ...archived]],
  ] as const
  for (const [folder, owners] of folders)
    for (const name of listFolder(folder))
      if (![...owners, '.new'].includes(name)) yield `orphan: ${join(folder, name)}`
}

function* stateIsTrue({ sandbox, fleet, archived, places, shot }: World) {
  const turns = turnsOf(sandbox)
  const programs = processesOf(sandbox, 'bin/claude')
  for (const { name, state, pid, warnings, branch } of fleet) {
    const running = programs.filter((each) => agentOf(each) === name)
    const possible = isRunning(pid)
      ? [name === ASKER ? 'blocked' : turns.has(name) ? 'working' : 'idle']
      : shot.has(name)
        ? ['asleep', 'exited']
        : ['asleep']
    if (!possible.includes(state) || running.join() !== String(pid ?? ''))
      yield `false state: ${name} is ${state} with process ${pid}, and [${running.join()}] run`
    if (warnings.length > 0 || branch !== name) yield `damaged worktree: ${name} on ${branch}: ${warnings.join(' ')}`
  }
  for (const [name, place] of places) {
    const found = [fleet.some((agent) => agent.name === name) && 'fleet', archived.includes(name) && 'archive']
    if (found.filter(Boolean).join() !== place) yield `false state: ${name} should be in the ${place} only`
  }
}

const CHECKS: Check[] = [
  workIsKept,
  agentsRunOn,
  promptsArriveOnce,
  handoffsHold,
  nothingIsOrphaned,
  stateIsTrue,
  dialogIsLeftAlone,
]

/** Each way in which a promise does not hold at this moment. */
export async function brokenPromises(world: World) {
  await world.look()
  return [...CHECKS.flatMap((check) => [...check(world)]), ...(await windowFaults(world))]
}

import { lstatSync, readlinkSync } from 'node:fs'
import { join, parse } from 'node:path'
import { name as safeName } from '../config/schema'
import { listFolder, readText } from '../system/files'
import { ownersOfIncoming } from './queue'
import type { Run } from './run'
import type { TaskFile } from './steps'
import { MAX_TASK_BYTES, readTaskFile } from './task-file'
import type { Task } from './task'

// A file counts once it has not changed for this long, and nothing holds it open for writing.
const SETTLE_MS = 1500
// A file that cannot be read may be half written.
const FAULT_SETTLE_MS = 10_000
const NOT_A_TASK = /^[.#]|~$|\.(tmp|part|crdownload|sw[a-p]|\d{6,})$/i

const sightings = new WeakMap<Run, Map<string, { stamp: string; since: number; isRead: boolean }>>()

/** Turns the files of incoming/ into tasks. `stageFor` gives the stage at which an assignee works. */
export function takeIn(run: Run, stageFor: (assignee: string) => string | undefined): void {
  const folder = join(run.queue, 'incoming')
  const before = sightings.get(run)
  const seen = new Map<string, { stamp: string; since: number; isRead: boolean }>()
  sightings.set(run, seen)
  const owners = ownersOfIncoming(run)
  let writing: Set<string> | undefined
  let ids: Map<string, string> | undefined
  for (const file of listFolder(folder)
    .filter((each) => !NOT_A_TASK.test(each))
    .sort()) {
    const stat = lstatSync(join(folder, file), { throwIfNoEntry: false })
    if (!stat?.isFile()) continue
    const stamp = `${stat.ino} ${stat.size} ${stat.mtimeMs}`
    const last = before?.get(file)
    const sighting = last?.stamp === stamp ? last : { stamp, since: performance.now(), isRead: false }
    seen.set(file, sighting)
    const still = performance.now() - sighting.since
    if (sighting.isRead || still < SETTLE_MS || stat.size === 0 || (writing ??= openForWriting(folder)).has(file))
      continue
    const owner = owners.get(file)
    const text = stat.size > MAX_TASK_BYTES ? '' : (readText(join(folder, file)) ?? '')
    // Ids name files, so two must differ in more than letter case.
    ids ??= new Map([...run.tasks.keys()].map((id) => [id.toLowerCase(), id]))
    const found = checked(run, readTaskFile(file, text), owner, ids, stageFor)
    if (stat.size > MAX_TASK_BYTES) found.fault = `${file} is larger than ${MAX_TASK_BYTES} bytes.`
    if (found.fault && still < FAULT_SETTLE_MS) continue
    sighting.isRead = true
    if (owner?.text === text && owner.fault === found.fault) continue
    const { id = owner?.id ?? freeId(ids, file), ...task } = found
    if (owner && owner.id !== id) run.take({ kind: 'cancelled', task: owner.id })
    run.take({ kind: 'added', task: id, ...task })
    ids.set(id.toLowerCase(), id)
  }
  for (const [file, { id, claims }] of owners) {
    // An editor may take a file away for a moment as it saves.
    const wasMissing = before && !before.has(file)
    if (!seen.has(file) && wasMissing && claims.size === 0) run.take({ kind: 'cancelled', task: id })
  }
}

/** Whether its file in incoming/ still says what the task says. */
export function isAsRead({ queue }: Run, { isIncoming, file, text }: Task): boolean {
  return !isIncoming || (readText(join(queue, 'incoming', file)) ?? text) === text
}

function checked(
  { tasks, team }: Run,
  { id, ...found }: TaskFile & { id?: string },
  owner: Task | undefined,
  ids: Map<string, string>,
  stageFor: (assignee: string) => string | undefined,
): TaskFile & { id?: string; stage: string } {
  const first = team.stages[0]?.name ?? ''
  const stage = found.assignee ? stageFor(found.assignee) : first
  const twin = id ? tasks.get(ids.get(id.toLowerCase()) ?? '') : undefined
  if (twin && twin !== owner && twin.state !== 'cancelled')
    return {
      ...found,
      stage: first,
      fault: `${found.file} has the task_id of an earlier task, ${twin.id}. Give it another.`,
    }
  if (!stage)
    return {
      ...found,
      id,
      stage: first,
      fault: `${found.file} is for "${found.assignee}", who is not in the team ${team.name}.`,
    }
  const waitsOnItself = (ids: string[], passed: Set<string>): boolean =>
    ids.some(
      (each) =>
        each === (id ?? owner?.id ?? parse(found.file).name) ||
        (!passed.has(each) && waitsOnItself(tasks.get(each)?.dependsOn ?? [], passed.add(each))),
    )
  return {
    ...found,
    id,
    stage,
    ...(waitsOnItself(found.dependsOn, new Set()) && {
      fault: `${found.file} depends on itself, through ${found.dependsOn.join(', ')}.`,
    }),
  }
}

function freeId(used: Map<string, string>, file: string): string {
  const words = parse(file)
    .name.normalize()
    .replace(/[^\p{L}\p{N}_.-]+/gu, '-')
    .slice(0, 50)
  const stem = safeName.safeParse(words).data ?? 'task'
  let id = stem
  for (let number = 2; used.has(id.toLowerCase()); number++) id = `${stem}-${number}`
  return id
}

/** The files of a folder that some process is still writing. Only Linux tells. */
function openForWriting(folder: string): Set<string> {
  const found = new Set<string>()
  for (const pid of listFolder('/proc').filter(Number)) {
    try {
      for (const descriptor of listFolder(`/proc/${pid}/fd`)) {
        const link = `/proc/${pid}/fd/${descriptor}`
        const target = linkTarget(link)
        if (target.startsWith(`${folder}/`) && lstatSync(link).mode & 0o200) found.add(target.slice(folder.length + 1))
      }
    } catch {
      // It is another user's, or has ended.
    }
  }
  return found
}

function linkTarget(link: string): string {
  try {
    return readlinkSync(link)
  } catch {
    return ''
  }
}

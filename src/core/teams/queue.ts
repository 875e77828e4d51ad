import {
  appendFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join, parse } from 'node:path'
import { oneLine } from '../../shared/text'
import { readText } from '../system/files'
import { replaceFile } from '../system/replace-file'
import { filesOf, recordOf } from './places'
import type { Run } from './run'
import type { Step } from './steps'
import type { Task } from './task'
import { folderOf } from './team'

/** Makes the folders. If incoming/ was gone, as after `git clean -x`, the open tasks get their files back. */
export function prepareQueue(run: Pick<Run, 'project' | 'team' | 'queue' | 'open'>): void {
  const { queue, team, open } = run
  const [isNew, wasGone] = [!existsSync(queue), !existsSync(join(queue, 'incoming'))]
  for (const folder of ['', 'incoming', ...team.stages.map(folderOf), 'blocked', 'questions', 'tasks'])
    ownFolder(join(queue, folder))
  if (isNew) writeFileSync(join(queue, '.gitignore'), '*\n')
  for (const task of wasGone ? open.values() : [])
    for (const [place, text] of filesOf(run, task)) if (!existsSync(join(queue, place))) put(join(queue, place), text)
}

/** A link that came with a repository must not lead Muster's writing elsewhere. */
function ownFolder(path: string): void {
  if (!lstatSync(path, { throwIfNoEntry: false })) mkdirSync(path)
  if (realpathSync(path) !== path) throw new Error(`${path} is a link, and must be a plain folder.`)
}

function assertNoLink(path: string): void {
  if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink())
    throw new Error(`${path} is a link, and must be a plain file.`)
}

function put(path: string, text: string): void {
  ownFolder(dirname(path))
  assertNoLink(path)
  if (readText(path) !== text) replaceFile(path, text, { fsync: false })
}

/** Brings the folders and status.md into line with the log. A crash at any point leaves work that can be done again. */
export function fileSteps(run: Run, nameOf: (agent: string) => string): void {
  if (run.unfiled.length === 0) return void (run.isFirstFiling = false)
  for (const task of run.unfiledTasks()) fileTask(run, task)
  const status = join(run.queue, 'status.md')
  assertNoLink(status)
  const written = readText(status) ?? ''
  const lines = run.unfiled.flatMap((step) => statusLine(step, nameOf) ?? []).map((line) => `${line}\n`)
  // The last core may have died between writing these and saying so.
  const done = run.isFirstFiling
    ? lines.findLastIndex((_, last) => written.endsWith(lines.slice(0, last + 1).join(''))) + 1
    : 0
  if (done < lines.length)
    appendFileSync(status, (written && !written.endsWith('\n') ? '\n' : '') + lines.slice(done).join(''))
  run.take({ kind: 'filed' })
  run.isFirstFiling = false
}

function fileTask(run: Run, task: Task): void {
  const { queue } = run
  const [before = new Map<string, string>(), now] = [run.filed.get(task.id), filesOf(run, task)]
  ownFolder(join(queue, 'tasks'))
  const keepIfForeign = (place: string): void => {
    ownFolder(dirname(join(queue, place)))
    assertNoLink(join(queue, place))
    const found = readText(join(queue, place))
    if (found !== null && found !== before.get(place) && found !== now.get(place)) keep(queue, task, place)
  }
  for (const [place, text] of now) {
    if (place.startsWith('incoming/') || before.get(place) === text) continue
    keepIfForeign(place)
    put(join(queue, place), text)
  }
  for (const [place, text] of before) {
    if (now.has(place) || place.startsWith('tasks/')) continue
    if (!place.startsWith('incoming/')) {
      keepIfForeign(place)
      rmSync(join(queue, place), { force: true })
    } else if (readText(join(queue, place)) === text && !ownersOfIncoming(run).has(parse(place).base)) {
      // Moved, which keeps its very bytes. What its author has written there since is a new task.
      keepIfForeign(recordOf(task))
      renameSync(join(queue, place), join(queue, recordOf(task)))
    }
  }
}

/** A file that the user wrote or edited goes into the task's record, under a name of its own. */
function keep(queue: string, { id }: Task, place: string): void {
  const folder = join(queue, 'tasks', id, 'kept')
  for (const each of [dirname(folder), folder]) ownFolder(each)
  const { name, ext } = parse(place.replaceAll('/', '-'))
  let number = 1
  while (existsSync(join(folder, `${name}-${number}${ext}`))) number++
  renameSync(join(queue, place), join(folder, `${name}-${number}${ext}`))
}

/** By the name of the file. */
export function ownersOfIncoming({ open }: Run): Map<string, Task> {
  return new Map([...open.values()].filter(({ isIncoming }) => isIncoming).map((task) => [task.file, task]))
}

function statusLine(step: Step, nameOf: (agent: string) => string): string | undefined {
  if (!('task' in step)) return undefined
  const line = (word: string, reason = ''): string => {
    const time = new Date(step.at).toLocaleString('sv').slice(0, 16)
    return `[${word}] ${'agent' in step ? nameOf(step.agent) : 'Muster'} ${step.task} ${time} ${oneLine(reason, 200)}`.trimEnd()
  }
  switch (step.kind) {
    case 'handed':
      return line('DONE')
    case 'asked':
    case 'blocked':
      return line('BLOCKED', step.text)
    case 'added':
      return step.fault && line('BLOCKED', step.fault)
    case 'sent-back':
      return line('REJECTED', step.text)
    case 'overdue':
      return line('OVERDUE')
    default:
      return undefined
  }
}

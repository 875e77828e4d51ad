import { appendFileSync, existsSync, lstatSync, mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, extname, join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { oneLine } from '../../shared/text'
import { readText } from '../system/files'
import { extensionOf, joinedOutput, lastPassed, placeOf } from './places'
import type { Run } from './run'
import type { Step } from './steps'
import type { Task } from './task'
import { folderOf, type Team } from './team'

/** Makes the folders, and gives the queue's real path. */
export function prepareQueue(project: string, team: Team): string {
  const queue = join(realpathSync(project), team.queue)
  const isNew = !existsSync(queue)
  for (const folder of ['', 'incoming', ...team.stages.map(folderOf), 'blocked', 'questions', 'tasks'])
    ownFolder(join(queue, folder))
  if (isNew) writeFileSync(join(queue, '.gitignore'), '*\n')
  return queue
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
  if (readText(path) !== text) writeFileAtomic.sync(path, text, { fsync: false })
}

export function withFinalNewline(text: string): string {
  return text.endsWith('\n') ? text : `${text}\n`
}

/** Brings the folders and status.md into line with the log. A crash at any point leaves work that can be done again. */
export function fileSteps(run: Run, nameOf: (agent: string) => string): void {
  if (run.unfiled.length === 0) return void (run.isFirstFiling = false)
  for (const id of new Set(run.unfiled.flatMap((step) => ('task' in step ? step.task : [])))) {
    const task = run.tasks.get(id)
    if (task) fileTask(run, task)
  }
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

function fileTask({ team, queue, filed, project }: Run, task: Task): void {
  const record = join(queue, 'tasks', task.id)
  ownFolder(join(queue, 'tasks'))
  put(join(record, `task${extname(task.file)}`), task.text)
  for (const stage of team.stages) {
    const output = task.outputs.get(stage.name)
    if (output) put(join(record, `${stage.name}.${extensionOf(stage)}`), withFinalNewline(joinedOutput(output)))
  }
  const [before, now] = [filed.get(task.id), placeOf(team, task)]
  if (now?.startsWith('incoming/')) {
    if (before !== now && !existsSync(join(queue, now))) put(join(queue, now), task.text)
  } else if (now && task.problem && task.state !== 'approval') {
    put(
      join(queue, now),
      `# ${task.title}\n\n${task.problem.text}\n\nAnswer in Muster's inbox, or with: muster task answer ${project} ${task.id} "…"\n`,
    )
  } else if (now && (before !== now || !existsSync(join(queue, now)) || task.state !== 'approval')) {
    put(join(queue, now), withFinalNewline(joinedOutput(task.outputs.get(lastPassed(team, task)?.name ?? '') ?? [])))
  }
  // What its author has written there since is a new task.
  const isMine = before && (!before.startsWith('incoming/') || readText(join(queue, before)) === task.text)
  if (before !== now && isMine) rmSync(join(queue, before), { force: true })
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

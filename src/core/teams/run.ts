import { appendFileSync, mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { listFolder } from '../system/files'
import { Tail } from '../system/tail'
import { filesOf } from './places'
import { stepSchema, type NewStep, type Step } from './steps'
import { advance, isOpen, type Task } from './task'
import type { Team } from './team'

/** A team in a project. Its log is the truth, and the queue's folders are a picture of it. */
export class Run {
  team!: Team
  queue = ''
  isRunning = false
  readonly tasks = new Map<string, Task>()
  /** Those that are neither done nor cancelled, so that the routine does not grow with the past. */
  readonly open = new Map<string, Task>()
  /** The steps that served a request, by its id. */
  readonly served = new Map<string, Step>()
  /** Those that the queue's files do not show yet. */
  unfiled: Step[] = []
  /** Each task's files as they were last filed. */
  readonly filed = new Map<string, Map<string, string>>()
  problem: string | null = null
  /** The agents whose hand-off is being checked. */
  readonly handing = new Set<string>()
  isAttended = false
  /** Its agents are being started. */
  isStaffing = false
  /** This core has yet to file anything. */
  isFirstFiling = true
  count = 0
  /** The time of its last step. */
  movedAt = 0

  constructor(
    readonly project: string,
    private readonly path: string,
  ) {
    for (const step of new Tail(path).records(stepSchema)) this.apply(step)
  }

  get isLoaded(): boolean {
    return this.queue !== ''
  }

  unfiledTasks(): Set<Task> {
    return new Set(this.unfiled.flatMap((step) => ('task' in step && this.tasks.get(step.task)) || []))
  }

  /** Once this returns, the step has happened, whatever crashes. */
  take(step: NewStep): void {
    const whole = { ...step, at: Date.now() }
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 })
    // It begins with a line break, so that a line that a crash cut short costs only itself.
    appendFileSync(this.path, `\n${JSON.stringify(whole)}\n`, { flush: step.kind === 'handed' })
    this.apply(whole)
  }

  private apply(step: Step): void {
    this.count++
    this.movedAt = step.at
    if (step.kind === 'started') Object.assign(this, { team: step.team, queue: step.queue, isRunning: true })
    else if (step.kind === 'stopped') this.isRunning = false
    else if (step.kind === 'filed') {
      for (const task of this.unfiledTasks()) this.filed.set(task.id, filesOf(this, task))
      this.unfiled = []
    } else if (this.isLoaded) {
      advance(this.team, this.tasks, step, this.count)
      const task = this.tasks.get(step.task)
      if (task && isOpen(task)) this.open.set(task.id, task)
      else this.open.delete(step.task)
      if (step.kind === 'added')
        this.filed.set(step.task, new Map(this.filed.get(step.task)).set(`incoming/${step.file}`, step.text))
      if (step.request) this.served.set(step.request, step)
      if (!['claimed', 'released', 'refused'].includes(step.kind)) this.unfiled.push(step)
    }
  }
}

export class Runs {
  readonly all: Run[] = []
  private readonly folder: string

  constructor(home: string) {
    this.folder = join(home, 'pipelines')
  }

  /** Gives a problem for each log that cannot be used. */
  load(): string[] {
    const problems: string[] = []
    for (const project of listFolder(this.folder))
      for (const file of listFolder(join(this.folder, project)).filter((name) => name.endsWith('.jsonl'))) {
        const path = join(this.folder, project, file)
        const run = new Run(project, path)
        if (run.isLoaded) this.all.push(run)
        else
          problems.push(`The team in ${path} is left out, since that log is damaged. Its queue's files are untouched.`)
      }
    return problems
  }

  find(project: string | null, team: string | undefined): Run | undefined {
    return this.all.find((run) => run.project === project && run.team.name.toLowerCase() === team?.toLowerCase())
  }

  start(project: string, team: Team, queue: string): Run {
    const known = this.find(project, team.name)
    const run = known ?? new Run(project, join(this.folder, project, `${team.name}.jsonl`))
    run.take({ kind: 'started', format: 1, team, queue })
    if (!known) this.all.push(run)
    return run
  }
}

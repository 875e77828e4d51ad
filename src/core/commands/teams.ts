import { join, resolve } from 'node:path'
import { z } from 'zod'
import { oneLine } from '../../shared/text'
import { agentView } from '../agents/view'
import { name as safeName } from '../config/schema'
import type { Core } from '../core'
import { UsageError } from '../errors'
import { findProject } from '../projects/project'
import { withoutMentions } from '../prompts/quote'
import { failIfUntold, tell } from '../prompts/tell'
import { readText } from '../system/files'
import { replaceFile } from '../system/replace-file'
import { attend } from '../teams/foreman'
import { handOff } from '../teams/handoff'
import { answersTo } from '../teams/members'
import { outputOf, placeOf } from '../teams/places'
import type { Run } from '../teams/run'
import { startTeam } from '../teams/start'
import type { NewStep } from '../teams/steps'
import { MAX_TASK_BYTES, readTaskFile } from '../teams/task-file'
import { isOpen, type Task } from '../teams/task'
import { taskView } from '../teams/view'
import { command, type Call } from './command'
import * as field from './fields'

const team = z.string().describe("The team's name")
const aboutTask = {
  project: field.project,
  task: z.string().describe("The task's id"),
  team: team.optional().describe('Its team, if several have that id'),
}
const seenStep = z.int().optional().describe('Act only if the task is still at this step')
const words = field.prompt.trim().min(1)

function runsOf({ runs, config }: Core, project: string | undefined, name?: string): Run[] {
  const own = project && findProject(config.current, project).name
  return runs.all.filter(
    (run) => (!own || run.project === own) && (!name || run.team.name.toLowerCase() === name.toLowerCase()),
  )
}

function findTask(core: Core, input: { project: string; task: string; team?: string }): { run: Run; task: Task } {
  const found = runsOf(core, input.project, input.team).flatMap((run) => {
    const task = run.tasks.get(input.task)
    return task ? { run, task } : []
  })
  const [only, other] = found.length > 1 ? found.filter(({ task }) => isOpen(task)) : found
  if (only && !other) return only
  throw new Error(
    found.length > 0
      ? `Several teams have a task ${input.task}. Name the team.`
      : `${input.project} has no task ${input.task}. "muster tasks" lists them.`,
  )
}

/** Takes the step that `decide` gives, once for a request. */
function act(
  core: Core,
  input: Parameters<typeof findTask>[1] & { step?: number },
  call: Call,
  decide: (task: Task, run: Run) => NewStep,
): ReturnType<typeof taskView> {
  const { run, task } = findTask(core, input)
  if (!run.served.has(call.id)) {
    if (input.step !== undefined && input.step !== task.step)
      throw new Error(`${task.id} has moved on since you saw it. Look again.`)
    run.take({ ...decide(task, run), request: call.id } as NewStep)
    attend(core, run)
    core.clients.changed()
  }
  return taskView(run, task)
}

function assertIsReadable({ fault, file }: Task, { queue }: Run): void {
  if (fault) throw new Error(`${fault} Mend ${join(queue, 'incoming', file)}, or cancel the task.`)
}

/** While it waits for approval, the user may edit the file in the queue. */
function shownOutput(run: Run, task: Task): string {
  const place = task.state === 'approval' && placeOf(run.team, task)
  return (place && readText(join(run.queue, place))) || outputOf(run.team, task)
}

export const teamCommands = {
  'team start': command({
    description: "Start a team's agents, and show them as a grid. Files in its queue's incoming/ then become tasks",
    input: z.strictObject({
      project: field.project,
      team,
      stage: z.string().optional().describe('Only the agents of this stage'),
    }),
    positional: ['project', 'team'],
    callers: 'managers',
    prints: 'agents',
    async run(core, { project, team: name, stage }, call) {
      const agents = await startTeam(core, findProject(core.config.current, project), name, stage, call)
      if (call.role === 'user' && agents[0]) core.clients.showTeam(agents[0].name)
      return agents.map(agentView)
    },
  }),

  'team stop': command({
    description: 'Give a team no more work. Its agents and tasks stay as they are',
    input: z.strictObject({ project: field.project, team }),
    positional: ['project', 'team'],
    callers: 'managers',
    prints: 'nothing',
    run(core, { project, team: name }) {
      const [run] = runsOf(core, project, name)
      if (!run) throw new Error(`The team ${name} has not been started in ${project}.`)
      if (run.isRunning) run.take({ kind: 'stopped' })
      attend(core, run)
      core.clients.changed()
      return { team: run.team.name }
    },
  }),

  tasks: command({
    description: "List the teams' tasks, with the stage and state of each",
    input: z.strictObject({ project: field.project.optional(), team: team.optional() }),
    positional: ['project'],
    callers: 'anyone',
    readOnly: true,
    hosts: {},
    prints: 'tasks',
    run: (core, { project, team: name }, call) =>
      runsOf(core, project, name).flatMap((run) => {
        if (run.problem) call.note(run.problem)
        return [...run.tasks.values()].map((task) => taskView(run, task))
      }),
  }),

  'task add': command({
    description: 'Give a running team a task, as if its file were dropped into incoming/',
    input: z.strictObject({
      project: field.project,
      text: field.argument
        .trim()
        .min(1)
        .max(MAX_TASK_BYTES / 4)
        .describe('The task; "-" on the command line reads stdin'),
      team: team.optional().describe('Its team, if several run'),
      id: safeName.optional().describe("By default today's date and a number"),
      dependsOn: z.array(z.string()).optional().describe('The tasks that must be done first'),
      deadline: z.string().optional().describe('Such as 2027-06-30 14:00'),
    }),
    positional: ['project', 'text'],
    callers: 'managers',
    prints: 'tasks',
    run(core, { project, text: body, team: name, id: given, dependsOn, deadline }, call) {
      const [run, other] = runsOf(core, project, name).filter(({ isRunning }) => isRunning)
      if (!run || other)
        throw new Error(
          run ? 'Several teams run. Name one.' : `No such team runs in ${project}. "muster team start" starts one.`,
        )
      const served = run.served.get(call.id)
      const today = new Date().toLocaleDateString('sv')
      const number =
        [...run.tasks.keys()].reduce(
          (most, each) => Math.max(most, Number(each.startsWith(today) && each.slice(11)) || 0),
          0,
        ) + 1
      const id = served && 'task' in served ? served.task : (given ?? `${today}-${`${number}`.padStart(3, '0')}`)
      if (!served) {
        const path = join(run.queue, 'incoming', `${id}.md`)
        const unknown = dependsOn?.find((each) => !run.tasks.has(each))
        if (unknown) throw new UsageError(`There is no task ${unknown} to depend on.`)
        const head = Object.entries({ task_id: id, depends_on: dependsOn, deadline }).flatMap(([key, value]) =>
          value ? `${key}: ${JSON.stringify(value)}\n` : [],
        )
        const { id: _, ...file } = readTaskFile(`${id}.md`, `---\n${head.join('')}---\n\n${body}\n`)
        if (file.fault) throw new UsageError(file.fault.replace(/^.*?line \d+: /, ''))
        // The same text is this very call's, from a core that died before it could log it.
        if (run.tasks.has(id) || (readText(path) ?? file.text) !== file.text)
          throw new Error(`There is a task ${id} already.`)
        replaceFile(path, file.text)
        run.take({ kind: 'added', task: id, request: call.id, stage: run.team.stages[0]?.name ?? '', ...file })
        attend(core, run)
        core.clients.changed()
      }
      return taskView(run, run.tasks.get(id) as Task)
    },
  }),

  'task show': command({
    description: 'Show a task with its text and its latest output',
    input: z.strictObject(aboutTask),
    positional: ['project', 'task'],
    callers: 'managers',
    readOnly: true,
    prints: 'fields',
    run(core, input) {
      const { run, task } = findTask(core, input)
      return {
        ...taskView(run, task),
        detail: task.problem?.text ?? null,
        text: task.text,
        output: shownOutput(run, task).trim(),
      }
    },
  }),

  'task answer': command({
    description:
      "Answer a task's question or blocker. For one that waits for approval, this sends it back with your reasons",
    input: z.strictObject({ ...aboutTask, text: words.describe('The answer'), step: seenStep }),
    positional: ['project', 'task', 'text'],
    callers: 'user',
    prints: 'tasks',
    run: (core, input, call) =>
      act(core, input, call, (task, run) => {
        const { id, state, stage, runsAlone } = task
        assertIsReadable(task, run)
        if (state === 'approval') return { kind: 'retried', task: id, stage, text: input.text, alone: runsAlone }
        if (state !== 'question' && state !== 'blocked') throw new Error(`${id} is not waiting for an answer.`)
        return { kind: 'answered', task: id, text: input.text }
      }),
  }),

  'task approve': command({
    description: 'Let a task go on that waits for approval. Your edits of its file in the queue count',
    input: z.strictObject({ ...aboutTask, step: seenStep }),
    positional: ['project', 'task'],
    callers: 'user',
    prints: 'tasks',
    run: (core, input, call) =>
      act(core, input, call, (task, run) => {
        if (task.state !== 'approval') throw new Error(`${task.id} is not waiting for approval.`)
        const text = shownOutput(run, task)
        return {
          kind: 'approved',
          task: task.id,
          text: text === outputOf(run.team, task) ? undefined : text,
        }
      }),
  }),

  'task retry': command({
    description: 'Run a stage of a task again',
    input: z.strictObject({
      ...aboutTask,
      stage: z.string().optional().describe('By default the one that it is at'),
      text: words.optional().describe('What to do differently'),
      alone: z.boolean().optional().describe('Wait for your approval after that stage'),
    }),
    positional: ['project', 'task'],
    callers: 'user',
    prints: 'tasks',
    run: (core, input, call) =>
      act(core, input, call, (task, run) => {
        const { stage = task.stage, text = '', alone = false } = input
        const stages = run.team.stages.map(({ name }) => name)
        assertIsReadable(task, run)
        if (!stages.includes(stage)) throw new UsageError(`${run.team.name} has the stages ${stages.join(', ')}.`)
        return { kind: 'retried', task: task.id, stage, text, alone }
      }),
  }),

  'task cancel': command({
    description: "Take a task out of the queue. Its text and outputs stay in the queue's tasks/",
    input: z.strictObject(aboutTask),
    positional: ['project', 'task'],
    callers: 'user',
    prints: 'tasks',
    run: (core, input, call) =>
      act(core, input, call, (task) => {
        if (!isOpen(task)) throw new Error(`${task.id} is ${task.state} already.`)
        return { kind: 'cancelled', task: task.id }
      }),
  }),

  handoff: command({
    description: 'For an agent in a team: hand off your task. Muster checks the output, and passes it on',
    input: z
      .strictObject({
        text: z.string().max(MAX_TASK_BYTES).optional().describe('The output, or the reasons, question or blocker'),
        file: z.string().optional().describe('A file in your folder that holds the text'),
        outcome: z
          .enum(['done', 'reject', 'question', 'blocked'])
          .default('done')
          .describe('done, reject, question or blocked'),
      })
      .refine(({ text, file }) => (text === undefined) !== (file === undefined), 'Give either a text or a file'),
    positional: ['text'],
    callers: 'anyone',
    patient: true,
    hosts: 'here',
    prints: 'text',
    run(core, input, call) {
      if (!call.agent) throw new UsageError("MUSTER_AGENT is not set. Run this in an agent's terminal.")
      const file = input.file && resolve(call.cwd, input.file)
      return handOff(core, core.fleet.get(call.agent), { ...input, file }, call.id)
    },
  }),

  message: command({
    description: 'For an agent in a team, or one that follows another: send a message to a colleague',
    input: z.strictObject({ to: z.string().describe("The colleague's name"), text: words.describe('The message') }),
    positional: ['to', 'text'],
    callers: 'anyone',
    patient: true,
    hosts: 'here',
    prints: 'receipts',
    async run(core, { to, text }, call) {
      const { name, record } = core.fleet.get(call.agent ?? '')
      const colleagues = core.fleet.all.filter(
        ({ record: other }) =>
          other.name !== name &&
          (other.name === record.follows ||
            other.follows === name ||
            (record.team && other.project === record.project && other.team?.name === record.team.name)),
      )
      const colleague = colleagues.find((each) => answersTo(each, to))
      if (!colleague)
        throw new Error(
          `${oneLine(to, 60)} is no colleague of yours. You can reach: ${colleagues.map((each) => each.name).join(', ') || 'nobody'}.`,
        )
      return failIfUntold(await tell(core, colleague, { text: withoutMentions(text) }, call), call)
    },
  }),
}

import { realpathSync, statSync } from 'node:fs'
import { join, sep } from 'node:path'
import { messageOf } from '../../shared/text'
import type { Agent } from '../agents/agent'
import { environmentOf } from '../agents/environment'
import type { Core } from '../core'
import { UsageError } from '../errors'
import { readText } from '../system/files'
import { run as runProgram } from '../system/run'
import { acceptCommit, checkOutMerge, joinedWork } from './commits'
import { attend, causeOf } from './foreman'
import { isAsRead } from './intake'
import { taskOf } from './members'
import { joinedOutput } from './places'
import type { Run } from './run'
import type { Step } from './steps'
import { isText, MAX_TASK_BYTES } from './task-file'
import { isHeld, stageOf, type Output, type Task } from './task'
import type { Stage } from './team'
import { schemaErrors } from './validate'

const MAX_REFUSALS = 3
const CHECK_LIMIT_MS = 900_000
const CHECK_OUTPUT_LENGTH = 6000

export interface Handoff {
  outcome: 'done' | 'reject' | 'question' | 'blocked'
  text?: string
  /** An absolute path. */
  file?: string
}

/** Gives what to tell the agent, and throws if its output goes back to it. */
export function handOff(core: Core, agent: Agent, handoff: Handoff, request: string): Promise<string> {
  const run = core.runs.find(agent.record.project, agent.record.team?.name)
  if (!run) throw new Error(`${agent.name} is not in a team, so it has nothing to hand off.`)
  return core.fleet.turns.take([`handoff ${agent.name}`], async () => {
    run.handing.add(agent.name)
    try {
      if (!run.served.has(request)) await decide(core, run, agent, handoff, request)
    } finally {
      run.handing.delete(agent.name)
      attend(core, run)
    }
    return replyTo(run.served.get(request))
  })
}

function replyTo(step: Step | undefined): string {
  if (step?.kind === 'refused')
    throw new Error(`The output is not accepted. Mend it, and hand off again.\n${step.text}`)
  const waits = step?.kind === 'asked' || step?.kind === 'blocked'
  return `${waits ? 'The task now waits for the user, whose answer will come as a prompt' : 'Accepted'}. End your turn now.`
}

async function decide(core: Core, run: Run, agent: Agent, handoff: Handoff, request: string): Promise<void> {
  const task = taskOf(run, agent)
  const stage = task && stageOf(run.team, task)
  const claim = task?.claims.get(agent.name)
  if (!task || !stage || !claim)
    throw new Error('You have no task at the moment: it was handed off, cancelled or given to another. End your turn.')
  const assertIsCurrent = (): void => {
    const isBriefed = isHeld(claim) || agent.knowledge.handled.has(causeOf(run, task, claim.briefedAt))
    const isWaiting = agent.knowledge.prompts.inStage('held').some(({ reaction }) => reaction?.task)
    if (run.tasks.get(task.id)?.claims.get(agent.name) !== claim || !isBriefed || isWaiting || !isAsRead(run, task))
      throw new Error('The task has changed since you were given it. End your turn, and you will be told how.')
  }
  assertIsCurrent()
  const text = textOf(agent, handoff)
  const by = { task: task.id, agent: agent.name, request }
  if (handoff.outcome !== 'done') return run.take({ ...by, ...withoutOutput(task, stage, handoff.outcome, text) })
  const refuse = (why: string): void => {
    assertIsCurrent()
    const isLast = claim.refusals + 1 >= MAX_REFUSALS
    run.take({
      ...by,
      kind: isLast ? 'blocked' : 'refused',
      text: isLast ? `Its output was refused ${MAX_REFUSALS} times. ${why}` : why,
    })
  }
  // Those who work side by side join their commits one after the other.
  await core.fleet.turns.take([`task ${run.project} ${run.team.name} ${task.id}`], async () => {
    assertIsCurrent()
    let commit: string | undefined
    try {
      commit = await validate(core, run, task, stage, agent, { role: claim.role, agent: agent.name, text })
      assertIsCurrent()
      if (commit) await acceptCommit(run, task, agent, commit)
    } catch (error) {
      return refuse(messageOf(error))
    }
    assertIsCurrent()
    run.take({ ...by, kind: 'handed', text, commit })
  })
}

type Outcome = { kind: 'asked' | 'blocked'; text: string } | { kind: 'sent-back'; stage: string; text: string }

function withoutOutput(task: Task, stage: Stage, outcome: Handoff['outcome'], text: string): Outcome {
  if (outcome !== 'reject') return { kind: outcome === 'question' ? 'asked' : 'blocked', text }
  if (!stage.sendsBackTo)
    throw new UsageError(`The stage ${stage.name} cannot send work back. Use the outcome "blocked".`)
  const rejections = task.rejections.get(stage.name) ?? 0
  if (rejections < stage.maxRejections) return { kind: 'sent-back', stage: stage.sendsBackTo, text }
  return {
    kind: 'blocked',
    text: `It has been sent back as often as allowed (${rejections}), and is still rejected: ${text}`,
  }
}

/** A file is read as the agent's own tools could read it: within its folder. */
function textOf({ record }: Agent, { text, file }: Handoff): string {
  if (file) {
    const stat = statSync(file, { throwIfNoEntry: false })
    if (!stat?.isFile() || !realpathSync(file).startsWith(realpathSync(record.worktree) + sep))
      throw new UsageError(`${file} is not a file in your folder.`)
    if (stat.size > MAX_TASK_BYTES) throw new UsageError(`An output holds at most ${MAX_TASK_BYTES} bytes.`)
    text = readText(file) ?? ''
    if (!isText(text)) throw new UsageError(`${file} is not UTF-8 text.`)
  }
  if (!text?.trim()) throw new UsageError('The text is empty.')
  return text
}

/** Throws the reason for a refusal. Gives the commit that the task is to have. */
async function validate(
  core: Core,
  run: Run,
  task: Task,
  stage: Stage,
  agent: Agent,
  output: Output,
): Promise<string | undefined> {
  const errors = stage.schema && (await schemaErrors(stage.schema, output.text))
  if (errors) throw new Error(errors)
  const commit = run.team.code ? await joinedWork(run, task, agent) : undefined
  // Code is checked once all its parts are in, since a tester's commit cannot pass without the writer's.
  const parts = commit ? [...task.parts, output] : [output]
  if (!stage.check || (commit && parts.length < stage.role.length)) return commit
  const isMerged = commit && (await checkOutMerge(agent, commit))
  const base = await environmentOf(core, agent)
  const env = { ...base, MUSTER_TASK: task.id, MUSTER_TASK_FOLDER: join(run.queue, 'tasks', task.id) }
  const options = { cwd: agent.record.worktree, env, input: joinedOutput(parts), timeoutMs: CHECK_LIMIT_MS }
  const { exit, stdout } = await runProgram('/bin/sh', ['-c', 'exec 2>&1; eval "$0"', stage.check], options)
  if (exit !== 0)
    throw new Error(
      `${isMerged ? "The task's other commits are now merged into your worktree. With them, " : ''}"${stage.check}" ${exit === null ? 'ran out of time' : `failed with status ${exit}`}:\n${stdout.slice(-CHECK_OUTPUT_LENGTH)}`,
    )
  return commit
}

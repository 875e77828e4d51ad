import { join } from 'node:path'
import { stringify } from 'yaml'
import { readText } from '../../src/core/system/files'
import { signal } from '../../src/core/system/run'
import { messageOf } from '../../src/shared/text'
import { writeFiles } from '../support/sandbox'
import { promptsRecorded, turnsOf } from './recorder'
import type { World } from './world'

const STAGES = [
  { name: 'write', role: 'writer', check: 'true' },
  { name: 'polish', role: 'writer' },
]

function openTask({ tasks }: World) {
  return tasks.find(({ state }) => state !== 'done')
}

/** Starts or wakes the team, and gives it a task unless it has one. */
export async function giveTask(world: World, id: string) {
  writeFiles(world.sandbox.musterHome, { 'teams/crew.yaml': stringify({ code: true, stages: STAGES }) })
  await world.call('team start', { project: 'shop', team: 'crew' })
  if (!openTask(world)) await world.call('task add', { project: 'shop', id, text: 'Add a file' })
}

/** Commits as the agent that has the task. The result hands off as that agent, and then ends its turn. */
export function prepareHandoff(world: World, text: string) {
  const { sandbox, fleet, handoffs } = world
  const task = openTask(world)
  const agent = fleet.find(({ name }) => task?.agents.includes(name))
  if (!task || !agent) throw new Error('No agent has a task to hand off.')
  const commit = sandbox.commit(agent.worktree, { [text]: text })
  const handoff = { task: task.id, stage: task.stage, commit, isAccepted: false }
  const turn = turnsOf(sandbox).get(agent.name)
  return async () => {
    handoffs.set(text, handoff)
    const answer = await world.call<string>('handoff', { text }, agent.name).catch(messageOf)
    handoff.isAccepted = answer.startsWith('Accepted')
    const isAnswered = answer.includes('End your turn')
    if (!isAnswered) await world.look()
    // With no answer, an agent goes on for as long as the task is its own.
    if (turn && (isAnswered || !openTask(world)?.agents.includes(agent.name))) signal(turn, 'SIGKILL')
    if (!isAnswered) throw new Error(answer)
  }
}

/** A hand-off counts once and whole, or not at all, and the next agent is told of it once. */
export function* handoffsHold(world: World) {
  const { sandbox, repo, handoffs, tasks, fleet } = world
  const status = readText(join(repo, 'queue/status.md')) ?? ''
  const briefs = promptsRecorded(sandbox).filter((text) => !text.includes('You were restarted'))
  for (const { id, stage: current, state } of tasks) {
    const commits = sandbox.git(repo, 'rev-list', '--ignore-missing', `crew/${id}`, '--')
    const passed = state === 'done' ? STAGES.length : STAGES.findIndex(({ name }) => name === current)
    for (const [place, { name: stage }] of STAGES.entries()) {
      const output = readText(join(repo, 'queue/tasks', id, `${stage}.md`))?.trim() ?? ''
      const counted = handoffs.get(output)
      const lines = status.split('\n').filter((line) => line.startsWith(`[DONE] crew-${stage}-1 ${id} `))
      if (lines.length !== Number(place < passed)) yield `${stage} of ${id} is done ${lines.length} times in status.md`
      if (place < passed && !(counted?.task === id && counted.stage === stage && commits.includes(counted.commit)))
        yield `lost output or commit: ${stage} of ${id}`
      for (const [text, each] of handoffs)
        if (each.isAccepted && each.task === id && each.stage === stage && each !== counted)
          yield `lost hand-off: ${text}`
      if (briefs.filter((text) => text.startsWith(`Task ${id}, stage ${stage}.`)).length > 1)
        yield `brief sent twice: ${stage} of ${id}`
    }
  }
  const task = openTask(world)
  const agent = fleet.find(({ team }) => team && team.stage === task?.stage)
  if (task && agent?.pid && !(task.state === 'working' && turnsOf(sandbox).has(agent.name)))
    yield `stalled task: ${task.id} is ${task.state} (${task.detail}), and ${agent.name} is ${agent.state}`
}

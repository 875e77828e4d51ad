import { join } from 'node:path'
import type { TaskView, TeamView } from '../../shared/teams'
import type { Fleet } from '../agents/fleet'
import { clip } from '../prompts/quote'
import { ownCalls } from './calls'
import { branchOf } from './commits'
import { membersOf } from './members'
import { placeOf } from './places'
import type { Run, Runs } from './run'
import { awaitedBy, isOpen, type Task } from './task'

const ENDED_SHOWN = 30
const MAX_DETAIL_BYTES = 4000

export function taskView(run: Run, task: Task): TaskView {
  const { id, title, stage, state, claims, problem, deadline, commit, step } = task
  const awaited = isOpen(task) ? awaitedBy(run, task) : []
  const place = placeOf(run.team, task)
  return {
    id,
    project: run.project,
    team: run.team.name,
    title,
    stage,
    state: state === 'waiting' && claims.size > 0 ? 'working' : state,
    agents: [...claims.keys()],
    detail: problem
      ? clip(problem.text, MAX_DETAIL_BYTES)
      : awaited.length > 0
        ? `Waits for ${awaited.join(', ')}`
        : null,
    deadline: deadline ? new Date(deadline).toISOString() : null,
    branch: commit ? branchOf(run, task) : null,
    file: place && join(run.queue, place),
    step,
  }
}

export function teamViews({ fleet, runs }: { fleet: Fleet; runs: Runs }): TeamView[] {
  return runs.all.map((run) => teamView(fleet, run))
}

function teamView(fleet: Fleet, run: Run): TeamView {
  const tasks = [...run.tasks.values()]
  const ended = tasks.filter(({ state }) => state === 'done').sort((a, b) => b.step - a.step)
  const members = membersOf(fleet, run)
  return {
    project: run.project,
    name: run.team.name,
    running: run.isRunning,
    queue: run.queue,
    attention: ownCalls(run, members),
    stages: run.team.stages.map(({ name }) => ({
      name,
      agents: members.filter(({ record }) => record.team?.stage === name).map((agent) => agent.name),
    })),
    tasks: [...tasks.filter(isOpen), ...ended.slice(0, ENDED_SHOWN)].map((task) => taskView(run, task)),
  }
}

import type { Agent } from '../agents/agent'
import type { Fleet } from '../agents/fleet'
import type { Run } from './run'
import type { Task } from './task'

export function membersOf(fleet: Fleet, { project, team }: Run, stage?: string): Agent[] {
  return fleet.all.filter(
    ({ record }) =>
      record.project === project && record.team?.name === team.name && (!stage || record.team.stage === stage),
  )
}

/** Names are never reused, so the stage's Ava may be the agent Ava-2. */
export function goesBy({ name, record }: Agent): string {
  return record.team?.called ?? name
}

export function answersTo(agent: Agent, name: string): boolean {
  return [agent.name, goesBy(agent)].some((each) => each.toLowerCase() === name.toLowerCase())
}

export function taskOf({ open }: Run, { name }: Agent): Task | undefined {
  for (const task of open.values()) if (task.claims.has(name)) return task
  return undefined
}

export function worksAs({ record: { team } }: Agent, stage: string, role: string): boolean {
  return team?.stage === stage && team.role === role
}

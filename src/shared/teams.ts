import type { Attention, Caller } from './agent'

/** A role or a team, as its file. */
export interface Definition {
  name: string
  description: string
  source: 'project' | 'muster' | 'user' | 'shipped'
  path: string
  text: string
  /** Why it cannot be used. */
  problem: string | null
  /** What in a repository's file waits for the user's approval. */
  unapproved: string | null
}

/** `question`, `blocked` and `approval` wait for the user. */
export type TaskState = 'waiting' | 'working' | 'question' | 'blocked' | 'approval' | 'done' | 'cancelled'

export interface TaskView {
  id: string
  project: string
  team: string
  title: string
  stage: string
  state: TaskState
  agents: string[]
  /** The question, the blocker, or what it waits for. */
  detail: string | null
  deadline: string | null
  /** Where its commits are, in a team that writes code. */
  branch: string | null
  /** Its file in the queue. */
  file: string | null
  /** Changes with each step. `task answer` and `task approve` take it, so that they act on what was seen. */
  step: number
}

export interface TeamView {
  project: string
  name: string
  running: boolean
  queue: string
  /** What needs the user while the team has no agent to call them. */
  attention: Attention[]
  stages: { name: string; agents: string[] }[]
  /** All that are open, and the latest that have ended. */
  tasks: TaskView[]
}

/** No agent can have this name. */
export function callerName({ project, name }: TeamView): string {
  return `${name} in ${project}`
}

export function callersOf({ agents, teams }: { agents: Caller[]; teams: TeamView[] }): Caller[] {
  return [...agents, ...teams.map((team) => ({ name: callerName(team), attention: team.attention }))]
}

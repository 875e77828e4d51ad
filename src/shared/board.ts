import type { AgentView } from './agent'
import type { Conflict } from './foresight'
import { NO_PHONE, type PhoneView } from './phone'
import type { HostStatus, PullView } from './pulls'
import type { RemoteView } from './remote'
import { DEFAULT_SETTINGS, type Settings } from './settings'
import type { TeamView } from './teams'

/** Claude Code's names. Each adapter maps them to its program's own. */
export const PERMISSION_MODES = ['manual', 'acceptEdits', 'plan', 'auto', 'dontAsk', 'bypassPermissions'] as const
export type PermissionMode = (typeof PERMISSION_MODES)[number]

export interface ProjectView {
  name: string
  path: string
  /** Null for a plain folder or a repository with no commit, whose agents run in place. */
  base: string | null
  github: string | null
  /** Whether programs may trust the folder. Null until the user has answered. */
  trust: boolean | null
  /** Null leaves the mode to the program. */
  permissionMode: PermissionMode | null
  program: string
  model: string | null
  setup: string | null
  /** Commands by name. Null leaves them to muster.yaml. */
  checks: Record<string, string> | null
  reactions: boolean
  autoMerge: boolean
  autoCleanup: boolean
  reviewLoop: boolean
  reviewer: string
  linearTeam: string | null
  moveTickets: boolean
  /** The text of the project's muster.yaml, while it waits for the user's approval. */
  unapproved: string | null
}

/** A plain shell that the user opened in an agent's worktree. */
export interface ShellView {
  terminal: string
  agent: string
}

/** How the orchestrator starts. What is missing is left to Muster or to the program. */
export interface OrchestratorSettings {
  folder?: string
  program?: string
  model?: string
  permissionMode?: PermissionMode
  trust?: boolean
}

export interface Board {
  /** Names a home that is not the usual one, such as a demo. */
  label: string | null
  projects: ProjectView[]
  /** In order of creation. */
  agents: AgentView[]
  shells: ShellView[]
  pulls: PullView[]
  /** The GitHub hosts of the projects. */
  hosts: HostStatus[]
  /** The other machines, whose projects and agents are among the rest. */
  remotes: RemoteView[]
  teams: TeamView[]
  conflicts: Conflict[]
  /** The names of the queued agents, first in line first. */
  queue: string[]
  /** What `spawn` accepts as a program. */
  programs: string[]
  orchestrator: OrchestratorSettings
  phone: PhoneView
  settings: Settings
  /** Changes whenever config.yaml does. */
  revision: number
  /** Faults that belong to no command, such as a mistake in config.yaml. */
  problems: string[]
}

/** The agents and other parts that changed, and the names of all agents. The first one holds everything. */
export interface BoardUpdate extends Partial<Board> {
  agents: AgentView[]
  names: string[]
}

export const EMPTY_BOARD: Board = {
  label: null,
  projects: [],
  agents: [],
  shells: [],
  pulls: [],
  hosts: [],
  remotes: [],
  teams: [],
  conflicts: [],
  queue: [],
  programs: [],
  orchestrator: {},
  phone: NO_PHONE,
  settings: DEFAULT_SETTINGS,
  revision: 0,
  problems: [],
}

/** What did not change keeps its identity, so views can skip it. */
export function applyUpdate(board: Board, { names, ...update }: BoardUpdate): Board {
  const agents = new Map([...board.agents, ...update.agents].map((agent) => [agent.name, agent]))
  return { ...board, ...update, agents: names.flatMap((name) => agents.get(name) ?? []) }
}

/** The agent whose own terminal this is, or in whose worktree the shell runs. */
export function agentOfTerminal({ agents, shells }: Board, terminal: string): AgentView | undefined {
  const owner = shells.find((shell) => shell.terminal === terminal)?.agent ?? terminal
  return agents.find(({ name }) => name === owner)
}

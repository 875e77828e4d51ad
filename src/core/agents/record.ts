import { z } from 'zod'
import { PERMISSION_MODES } from '../../shared/board'
import { roleLimits } from '../roles/role'

/** What was decided when the agent was spawned. All that happens later is a fact. */
export const agentRecord = z.object({
  format: z.literal(1),
  name: z.string(),
  /** Null for the orchestrator. */
  project: z.string().nullable(),
  duty: z.enum(['orchestrator', 'planner', 'reviewer']).nullable(),
  createdAt: z.number(),
  /** The id of the request that spawned it. */
  request: z.string(),
  repository: z.string(),
  worktree: z.string(),
  /** Its branch, and where that stood. Null for an agent that runs in place, or was adopted on no branch. */
  start: z.object({ branch: z.string(), ref: z.string(), commit: z.string() }).nullable(),
  /** What was there before the agent, and so is not Muster's to remove. A worktree includes its branch. */
  adopted: z.enum(['branch', 'worktree']).optional(),
  port: z.number(),
  setup: z.string().nullable(),
  program: z.string(),
  executable: z.string(),
  /** The whole command line, where the user gave one. */
  command: z.array(z.string()).nullable(),
  model: z.string().nullable(),
  permissionMode: z.enum(PERMISSION_MODES).nullable(),
  prompt: z.string().nullable(),
  role: roleLimits.optional(),
  /** The folder that the agents of its role share. */
  memory: z.string().optional(),
  /** All that it is told beside its prompt, in order. */
  instructions: z.array(z.object({ source: z.string(), text: z.string() })).optional(),
  team: z
    .object({ name: z.string(), stage: z.string(), role: z.string(), called: z.string().optional(), queue: z.string() })
    .optional(),
  /** The agent whose turns it reviews, in that agent's folder. */
  follows: z.string().optional(),
  configFolder: z.string().nullable(),
  /** Names only: the values are secrets. */
  providerVariables: z.array(z.string()),
})

export type AgentRecord = z.output<typeof agentRecord>

type WithStart = AgentRecord & { start: NonNullable<AgentRecord['start']> }

/** Muster moves and removes only what it created. */
export function ownsWorktree(record: AgentRecord): record is WithStart {
  return record.start !== null && record.adopted !== 'worktree'
}

export function ownsBranch(record: AgentRecord): record is WithStart {
  return record.start !== null && !record.adopted
}

import { z } from 'zod'
import { PERMISSION_MODES } from '../../shared/board'

/** What was decided when the agent was spawned. All that happens later is a fact. */
export const agentRecord = z.object({
  format: z.literal(1),
  name: z.string(),
  /** Null for the orchestrator. */
  project: z.string().nullable(),
  duty: z.enum(['orchestrator', 'planner']).nullable(),
  createdAt: z.number(),
  /** The id of the request that spawned it. */
  request: z.string(),
  repository: z.string(),
  worktree: z.string(),
  /** The branch that Muster created, and where. Null for an agent that runs in place. */
  start: z.object({ branch: z.string(), ref: z.string(), commit: z.string() }).nullable(),
  port: z.number(),
  setup: z.string().nullable(),
  program: z.string(),
  executable: z.string(),
  /** The whole command line, where the user gave one. */
  command: z.array(z.string()).nullable(),
  model: z.string().nullable(),
  permissionMode: z.enum(PERMISSION_MODES).nullable(),
  prompt: z.string().nullable(),
  configFolder: z.string().nullable(),
  /** Names only: the values are secrets. */
  providerVariables: z.array(z.string()),
})

export type AgentRecord = z.output<typeof agentRecord>

import type { AgentView } from './agent'

/** `ref` holds its work. It is null when the folder was not Muster's, and so was left where it is. */
export type KilledAgent = AgentView & { ref: string | null }

export interface ArchivedAgent {
  name: string
  project: string | null
  summary: string | null
  branch: string | null
  archivedAt: string
  /** What it takes on disk. */
  bytes: number
  ref: string | null
}

/** Work that would not merge: that of two agents, or of one agent and its base. */
export interface Conflict {
  project: string
  agents: [string] | [string, string]
  base: string | null
  /** Empty for an overlap. */
  files: string[]
  /** The files that both change, and that git merges. */
  overlaps: string[]
}

export interface ConflictInFull extends Conflict {
  /** What git says of each file, and its parts between conflict markers. */
  hunks: { file: string; text: string }[]
}

export interface Landing {
  project: string
  agent: string
  /** It must be updated with these first. */
  after: string[]
}

export interface CheckResult {
  name: string
  command: string
  passed: boolean
  failsOnBase: boolean
  seconds: number
  /** The end of it. */
  output: string
}

export const PROOF_LABELS = { running: 'checking', verified: 'verified', failed: 'failed', changed: 'changed since' }

/** What the project's checks say of an agent's files. */
export interface Proof {
  state: keyof typeof PROOF_LABELS
  failing: string[]
  /** How many of its changes weaken tests or touch the checks themselves. */
  doubts: number
}

export interface Evidence {
  state: Proof['state'] | null
  tree: string | null
  at: string | null
  results: CheckResult[]
  doubts: string[]
}

export interface Usage {
  agent: string
  /** Private memory, children included. */
  bytes: number
  /** 100 is one core. */
  cpuPercent: number
}

/** How much an agent has changed against its base: committed, uncommitted and untracked. */
export interface Changes {
  agent: string
  files: number
  additions: number
  deletions: number
}

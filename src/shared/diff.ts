/** How much an agent has changed against its base: committed, uncommitted and untracked. */
export interface Changes {
  agent: string
  files: number
  additions: number
  deletions: number
}

export const DIFF_LIMITS = {
  files: 5000,
  /** A larger file is listed, but never read. */
  fileBytes: 2_000_000,
  uncommittedBytes: 100_000_000,
  patchCharacters: 10_000_000,
  /** The window cuts a longer line. */
  lineCharacters: 2000,
}

export interface FileChange {
  path: string
  /** Another than `path` after a rename. */
  oldPath: string
  status: 'added' | 'deleted' | 'modified' | 'renamed'
  /** Git's, such as 100644. Zeros where there is no file. */
  oldMode: string
  mode: string
  /** Stands for its present content and mode, whatever they are compared with. */
  content: string
  additions: number
  deletions: number
  /** From the first `@@` on. Null for a binary or a large file. */
  hunks: string | null
}

export interface Diff {
  base: string
  /** The newest commit that the agent shares with the base. */
  start: string
  /** The agent's files. */
  tree: string
  version: string
  /** Null when the caller has this version already. */
  files: FileChange[] | null
}

import { execFileSync } from 'node:child_process'

export type MergeMethod = 'MERGE' | 'SQUASH' | 'REBASE'

const ENV = {
  PATH: process.env.PATH,
  LC_ALL: 'C',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: 'GitHub',
  GIT_AUTHOR_EMAIL: 'noreply@example.com',
  GIT_COMMITTER_NAME: 'GitHub',
  GIT_COMMITTER_EMAIL: 'noreply@example.com',
}

export class BareRepository {
  private readonly answers = new Map<string, string>()

  constructor(readonly path: string) {}

  git(...args: string[]): string {
    return execFileSync('git', ['-C', this.path, ...args], { env: ENV, encoding: 'utf8', stdio: 'pipe' }).trimEnd()
  }

  /** For questions about commits, whose answers never change. */
  private ask(...args: string[]): string {
    const key = args.join(' ')
    const answer = this.answers.get(key) ?? this.git(...args)
    this.answers.set(key, answer)
    return answer
  }

  /** The tip of each branch. */
  branches(): Map<string, string> {
    const refs = lines(this.git('for-each-ref', '--format=%(refname:lstrip=2) %(objectname)', 'refs/heads'))
    return new Map(refs.map((line) => line.split(' ') as [string, string]))
  }

  /** Null if there is no such commit. */
  commit(revision: string): string | null {
    try {
      return this.git('rev-parse', '--verify', '--end-of-options', `${revision}^{commit}`)
    } catch {
      return null
    }
  }

  /** Newest first. */
  history(head: string, without?: string): string[] {
    return lines(this.ask('rev-list', head, ...(without ? [`^${without}`] : [])))
  }

  describe(commit: string, format: string): string {
    return this.ask('show', '--no-patch', `--format=${format}`, commit)
  }

  size(base: string, head: string) {
    const files = lines(this.ask('diff', '--numstat', `${base}...${head}`)).map((line) => line.split('\t'))
    const sum = (column: number) => files.reduce((total, file) => total + (Number(file[column]) || 0), 0)
    return { additions: sum(0), deletions: sum(1), changedFiles: files.length }
  }

  conflicts(base: string, head: string): boolean {
    const key = `conflicts ${base} ${head}`
    if (!this.answers.has(key)) this.answers.set(key, String(this.mergedTree(base, head) === null))
    return this.answers.get(key) === 'true'
  }

  /** Makes the commits and returns the last, or null after a conflict. Moves no branch. */
  merge(method: MergeMethod, base: string, head: string, message: string): string | null {
    if (method === 'REBASE') return this.rebase(base, head)
    const tree = this.mergedTree(base, head)
    return tree && this.git('commit-tree', tree, '-m', message, '-p', base, ...(method === 'MERGE' ? ['-p', head] : []))
  }

  private rebase(base: string, head: string): string | null {
    let tip = base
    for (const commit of lines(this.git('rev-list', '--reverse', '--no-merges', `${base}..${head}`))) {
      // With the same parent as the commit, a merge applies that commit's changes alone.
      const sibling = this.git('commit-tree', `${tip}^{tree}`, '-m', 'Sibling', '-p', `${commit}^`)
      const tree = this.mergedTree(sibling, commit)
      if (!tree) return null
      tip = this.git('commit-tree', tree, '-m', this.describe(commit, '%B'), '-p', tip)
    }
    return tip
  }

  private mergedTree(ours: string, theirs: string): string | null {
    try {
      return this.git('merge-tree', '--write-tree', ours, theirs)
    } catch (error) {
      if ((error as { status?: number }).status === 1) return null
      throw error
    }
  }
}

function lines(text: string): string[] {
  return text ? text.split('\n') : []
}

import { join } from 'node:path'
import type { Conflict } from '../../src/shared/foresight'
import { cleaningUp } from '../../test/support/cleaning-up'
import { createSandbox, outputOf, writeFiles } from '../../test/support/sandbox'
import { interleave, time, type Row } from '../measure'
import { assertRunning } from '../workbench'

const AGENTS = 20
const FILES = 20_000
const EDITS = 5

const pathOf = (index: number): string => `src/part-${index % 200}/file-${index}.js`

// What a script has to do, since the work is not committed.
const SNAPSHOT = `for worktree; do
  cd "$worktree" && cp -p "$(git rev-parse --git-path index)" "$SCRATCH" &&
    GIT_INDEX_FILE=$SCRATCH git add --all &&
    git commit-tree -m Snapshot -p HEAD "$(GIT_INDEX_FILE=$SCRATCH git write-tree)" || exit
done`
const MERGE = `for a; do shift; for b; do git merge-tree --write-tree "$a" "$b" >/dev/null || echo conflict; done; done`

export const radar: Row = async () => {
  const sandbox = await createSandbox()
  return cleaningUp(
    () => sandbox.dispose(),
    async () => {
      const files = Array.from({ length: FILES }, (_, index) => [pathOf(index), `export const value = ${index}\n`])
      const repo = sandbox.repo('shop', { files: Object.fromEntries(files) })
      sandbox.git(repo, 'repack', '-adq')
      // The checkouts raise the load, which would queue the later agents.
      sandbox.configure({ capacity: { maxLoad: 1000 } })
      await sandbox.json('project', 'add', repo, '--trust')
      const agents = await sandbox.json('spawn', 'shop', '--count', `${AGENTS}`, '--', 'sleep', '3600')
      assertRunning(agents, AGENTS)
      const worktrees = agents.map(({ worktree }) => worktree)
      // Each shares one file with the next, so every edit has two pairs to merge again.
      const edit = (place: number, text: string): void => {
        const own = Array.from({ length: EDITS }, (_, step) => (place * (EDITS - 1) + step) % (AGENTS * (EDITS - 1)))
        writeFiles(worktrees[place] ?? '', Object.fromEntries(own.map((index) => [pathOf(index), `${text}\n`])))
      }
      for (const [place, worktree] of worktrees.entries()) {
        // As any agent soon does. Until then git reads each file that is as young as the index.
        sandbox.git(worktree, 'status')
        edit(place, `agent ${place}`)
      }
      const expect = (found: number, wanted: number): void => {
        if (found !== wanted) throw new Error(`Found ${found} conflicts, not ${wanted}.`)
      }
      expect((await sandbox.json<Conflict[]>('conflicts')).length, AGENTS)
      const shell = async (script: string, args: string[], env = {}): Promise<string[]> =>
        outputOf(await sandbox.run('sh', ['-c', script, 'sh', ...args], { cwd: repo, env }))
          .trim()
          .split('\n')
      let round = 0
      const merges: number[] = []
      const { muster, reference, floor } = await interleave(5, {
        // The least that any command of the CLI must do to learn of an edit.
        floor: () => time(() => shell('node -e "" && git --no-optional-locks -C "$1" status --short', worktrees)),
        muster() {
          edit(++round, `round ${round}`)
          return time(async () =>
            expect((await sandbox.json<Conflict[]>('conflicts', agents[round]?.name ?? '')).length, 2),
          )
        },
        reference: () =>
          time(async () => {
            const commits = await shell(SNAPSHOT, worktrees, { SCRATCH: join(sandbox.root, 'index') })
            merges.push(await time(async () => expect((await shell(MERGE, commits)).length, AGENTS)))
          }),
      })
      const row = { work: `radar after one edit, ${AGENTS} agents, CLI`, program: '`sleep`', muster }
      return [
        { ...row, against: 'snapshot all and merge all pairs', reference, target: 0.1 },
        { ...row, against: 'those merges alone', reference: merges, target: null },
        {
          ...row,
          work: 'only the start of Node and one `git status`',
          muster: floor,
          against: 'those merges alone',
          reference: merges,
          target: null,
        },
      ]
    },
  )
}

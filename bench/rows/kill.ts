import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { writeFiles } from '../../test/support/sandbox'
import { interleave, time, type Row } from '../measure'
import { onWorkbench, STAND_IN } from '../workbench'

const COUNT = 20
const EDITS = { 'src/part-0/file-0.js': 'edited\n', 'notes.md': 'untracked\n' }

export const kill: Row = async () => {
  const figures = await interleave(5, {
    muster: () =>
      onWorkbench(async (workbench) => {
        const { sandbox, repo } = workbench
        const agents = await sandbox.json('spawn', 'shop', '--count', `${COUNT}`)
        await workbench.untilIdle(agents)
        for (const { worktree } of agents) writeFiles(worktree, EDITS)
        await workbench.flushDisk()
        const elapsed = await time(() => sandbox.json('kill', ...agents.map(({ name }) => name)))
        const saved = sandbox.git(repo, 'for-each-ref', 'refs/muster')
        const isLeft = agents.some(({ name, pid }) => !saved.includes(name) || existsSync(`/proc/${pid}/fd/0`))
        if (isLeft) throw new Error('An agent still runs, or its work has no ref.')
        return elapsed
      }),
    reference: () =>
      onWorkbench(async (workbench) => {
        await workbench.baseline('spawn', `${COUNT}`, STAND_IN)
        for (let number = 1; number <= COUNT; number++) {
          writeFiles(join(workbench.sandbox.home, `baseline/worktrees/agent-${number}`), EDITS)
        }
        await workbench.flushDisk()
        return time(() => workbench.baseline('cleanup'))
      }),
  })
  return [{ work: `kill ${COUNT} with edits, CLI`, program: 'stand-in', against: 'baseline', target: 0.5, ...figures }]
}

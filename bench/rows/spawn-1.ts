import { join } from 'node:path'
import type { AgentView } from '../../src/shared/agent'
import { CoreClient } from '../../src/shared/node/core-client'
import { outputOf } from '../../test/support/sandbox'
import { interleave, time, type Row } from '../measure'
import { assertRunning, onWorkbench } from '../workbench'

export const spawnOne: Row = () =>
  onWorkbench(async (workbench) => {
    const { sandbox, baselineRepo } = workbench
    await workbench.openWindow()
    const client = new CoreClient({ home: sandbox.musterHome, startCore: () => {} })
    const spawn = async (): Promise<AgentView[]> => {
      const { value, failure } = await client.call({
        command: 'spawn',
        input: { project: 'shop' },
        agent: null,
        shell: null,
      })
      if (failure) throw new Error(failure.message)
      return value as AgentView[]
    }
    // The first call connects, and has the core read the login shell's environment.
    await workbench.untilIdle(await spawn())
    let count = 0
    const figures = await interleave(15, {
      async muster() {
        await workbench.flushDisk()
        let agents: AgentView[] = []
        const elapsed = await time(async () => (agents = await spawn()))
        assertRunning(agents, 1)
        await workbench.untilIdle(agents)
        return elapsed
      },
      async reference() {
        await workbench.flushDisk()
        const name = `bare-${++count}`
        const args = ['worktree', 'add', '--quiet', '-b', name, join(sandbox.home, name), 'main']
        return time(async () => outputOf(await sandbox.run('git', args, { cwd: baselineRepo })))
      },
    })
    return [{ work: 'spawn 1, window', program: 'stand-in', against: '`git worktree add`', target: 1.2, ...figures }]
  })

import { setTimeout as sleep } from 'node:timers/promises'
import { processesOf } from '../../test/support/fleet'
import { AGENTS, startPrinters, withApp } from '../launch'
import { interleave, type Row } from '../measure'
import { megabytes, treeOf } from '../processes'
import { onWorkbench } from '../workbench'

const SETTLE_MS = 5000
const VISIT_MS = 200

export const memoryWindow: Row = () =>
  onWorkbench(async ({ sandbox }) => {
    const names = await startPrinters(sandbox)
    const settled = async (pid: number, others: number[] = []): Promise<number> => {
      await sleep(SETTLE_MS)
      return megabytes([...treeOf(pid), ...others])
    }
    const visited: number[] = []
    const { opened, bare } = await interleave(3, {
      opened: () =>
        withApp(sandbox, 'muster', async ({ pid }) => {
          const host = processesOf(sandbox, 'pty-host.cjs')
          const figure = await settled(pid, host)
          for (const name of names) {
            await sandbox.json('open', name)
            await sleep(VISIT_MS)
          }
          visited.push(await settled(pid, host))
          return figure
        }),
      bare: () => withApp(sandbox, 'bare', ({ pid }) => settled(pid)),
    })
    const line = {
      program: 'bash',
      against: 'bare Electron window',
      reference: bare,
      target: 1.75,
      unit: 'MB',
    } as const
    return [
      { ...line, work: `memory, window with ${AGENTS} agents`, muster: opened },
      { ...line, work: 'the same, after a visit to every tab', muster: visited },
    ]
  })

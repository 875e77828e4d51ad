import { AGENTS, startPrinters, withApp } from '../launch'
import { interleave, type Row } from '../measure'
import { onWorkbench } from '../workbench'

export const start: Row = () =>
  onWorkbench(async (workbench) => {
    const { sandbox } = workbench
    await startPrinters(sandbox)
    const sides = {
      muster: () => withApp(sandbox, 'muster', ({ startMs }) => startMs),
      bare: () => withApp(sandbox, 'bare', ({ startMs }) => startMs),
    }
    // The first start creates the profile and its caches.
    await interleave(1, sides)
    await workbench.flushDisk()
    const { muster, bare } = await interleave(15, sides)
    const work = `start → usable, ${AGENTS} agents running`
    return [{ work, program: 'bash', muster, against: 'bare Electron window', reference: bare, target: 1.5 }]
  })

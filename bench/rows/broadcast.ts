import type { Receipt } from '../../src/shared/agent'
import { interleave, time, type Row } from '../measure'
import { onWorkbench } from '../workbench'

const COUNT = 20

export const broadcast: Row = () =>
  onWorkbench(async (workbench) => {
    const { sandbox } = workbench
    await sandbox.json('spawn', 'shop', '--count', `${COUNT}`, '--', 'cat')
    await workbench.baseline('spawn', `${COUNT}`, 'cat')
    await workbench.flushDisk()
    const { muster, empty, baseline } = await interleave(21, {
      muster: () =>
        time(async () => {
          const receipts = await sandbox.json<Receipt[]>('broadcast', 'Rebase on main')
          const typed = receipts.filter(({ delivery }) => delivery === 'unconfirmed').length
          if (typed !== COUNT) throw new Error(`${typed} of ${COUNT} prompts were typed.`)
        }),
      empty: () => workbench.timeEmptyScript(),
      baseline: () => time(() => workbench.baseline('broadcast', 'Rebase on main')),
    })
    const line = { work: `broadcast to ${COUNT}, CLI`, program: '`cat`', muster }
    return [
      { ...line, against: 'empty script', reference: empty, target: 2 },
      { ...line, against: 'baseline', reference: baseline, target: null },
    ]
  })

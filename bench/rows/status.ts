import { interleave, time, type Row } from '../measure'
import { outputOf } from '../../test/support/sandbox'
import { HISTORY_TITLE } from '../transcripts'
import { onWorkbench } from '../workbench'

export function status(size: { agents: number; megabytes: number }): Row {
  const timeBoard = (board: () => Promise<string>): Promise<number> =>
    time(async () => {
      const shown = (await board()).split(HISTORY_TITLE).length - 1
      if (shown !== size.agents) throw new Error(`The board shows ${shown} of ${size.agents} summaries.`)
    })

  return () =>
    onWorkbench(async (workbench) => {
      await workbench.startFleets(size)
      const { muster, empty, baseline } = await interleave(9, {
        muster: () => timeBoard(async () => outputOf(await workbench.sandbox.muster('status'))),
        empty: () => workbench.timeEmptyScript(),
        baseline: () => timeBoard(() => workbench.baseline('status')),
      })
      const line = { work: `status of ${size.agents}, ${size.megabytes} MB each, CLI`, program: 'stand-in', muster }
      return [
        // The target is set for 20 agents. More may cost more, but no faster than their number grows.
        { ...line, against: 'empty script', reference: empty, target: 2 * (size.agents / 20) },
        { ...line, against: 'baseline', reference: baseline, target: null },
      ]
    })
}

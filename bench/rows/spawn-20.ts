import { interleave, time, type Row } from '../measure'
import { assertRunning, onWorkbench, STAND_IN, type Workbench } from '../workbench'

const COUNT = 20

/** Each round starts from no agents. */
function timeAfresh(spawn: (workbench: Workbench) => Promise<unknown>): Promise<number> {
  return onWorkbench(async (workbench) => {
    await workbench.flushDisk()
    return time(() => spawn(workbench))
  })
}

export const spawnTwenty: Row = async () => {
  const figures = await interleave(5, {
    muster: () =>
      timeAfresh(async ({ sandbox }) =>
        assertRunning(await sandbox.json('spawn', 'shop', '--count', `${COUNT}`), COUNT),
      ),
    reference: () => timeAfresh((workbench) => workbench.baseline('spawn', `${COUNT}`, STAND_IN)),
  })
  return [{ work: `spawn ${COUNT}, CLI`, program: 'stand-in', against: 'baseline', target: 0.7, ...figures }]
}

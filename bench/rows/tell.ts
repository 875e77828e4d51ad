import { readFileSync } from 'node:fs'
import { watch } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Receipt } from '../../src/shared/agent'
import { openViewer } from '../../test/support/viewer'
import { interleave, time, type Row } from '../measure'
import { onWorkbench } from '../workbench'

// Claude Code goes on working for a moment after a turn.
const REST_MS = 500

export const tell: Row = () =>
  onWorkbench(async (workbench) => {
    const { sandbox } = workbench
    workbench.useProgram('claude')
    const agents = await sandbox.json('spawn', 'shop', '--count', '2')
    const viewer = await openViewer(sandbox, 'shop-2')
    await viewer.host.unwatch('shop-2')
    const spool = join(sandbox.musterHome, 'agents/shop-2/hooks.jsonl')
    let count = 0
    const atRest = async (work: (text: string) => Promise<unknown>): Promise<number> => {
      await sleep(REST_MS)
      await workbench.untilIdle(agents)
      return time(() => work(`Prompt ${++count}.`))
    }
    const { muster, own, empty } = await interleave(21, {
      muster: () =>
        atRest(async (text) => {
          const { delivery } = await sandbox.json<Receipt>('tell', 'shop-1', text)
          if (delivery !== 'delivered') throw new Error(`The prompt is ${delivery}.`)
        }),
      own: () =>
        atRest(async (text) => {
          void viewer.submit(text)
          for await (const _ of watch(spool)) if (readFileSync(spool, 'utf8').includes(text)) return
        }),
      empty: () => atRest(() => workbench.timeEmptyScript()),
    })
    const reference = own.map((ms, round) => ms + 2 * (empty[round] ?? NaN))
    const against = 'its own time + 2 empty scripts'
    return [{ work: 'tell until confirmed, CLI', program: 'Claude Code', muster, against, reference, target: 1 }]
  })

import { setTimeout as sleep } from 'node:timers/promises'
import type { Receipt } from '../../src/shared/agent'
import { AGENTS } from '../launch'
import { median, type Comparison, type Row } from '../measure'
import { megabytes, openFiles, sum, windowed } from '../processes'
import { recordTurn } from '../recording'
import { onWorkbench } from '../workbench'

const MINUTES = Number(process.env.MUSTER_BENCH_MINUTES ?? 60)
// Each agent takes a turn this often.
const LAP_MS = 60_000

export const hour: Row = () =>
  onWorkbench(async (workbench) => {
    const { sandbox } = workbench
    const { electron, row } = await workbench.openWindow()
    await recordTurn(workbench)
    const agents = await sandbox.json('spawn', 'shop', '--count', `${AGENTS}`)
    const samples: Record<string, Record<string, number>>[] = []
    for (let minute = 1; minute <= MINUTES; minute++) {
      const start = Date.now()
      await workbench.untilIdle(agents)
      const parts = Object.entries(windowed(sandbox, electron.process().pid ?? NaN))
      const each = (count: (pids: number[]) => number): Record<string, number> =>
        Object.fromEntries(parts.map(([part, pids]) => [part, Math.round(count(pids))]))
      // The page's garbage comes and goes, so memory is read after each turn.
      const readings: Record<string, number>[] = []
      for (const [index, { name }] of agents.entries()) {
        await row(name).click()
        const { delivery } = await sandbox.json<Receipt>('tell', name, `Go on with step ${minute}`)
        if (delivery !== 'delivered') throw new Error(`The prompt for ${name} is ${delivery}.`)
        await sleep(Math.max(0, start + (LAP_MS * (index + 1)) / AGENTS - Date.now()))
        // The share of mapped files would change with whatever else runs on the machine.
        readings.push(each((pids) => megabytes(pids, 'Pss_Anon')))
      }
      const mean = (part: string): number => Math.round(sum(readings.map((one) => one[part] ?? NaN)) / readings.length)
      const sample = {
        MB: Object.fromEntries(parts.map(([part]) => [part, mean(part)])),
        descriptor: each((pids) => openFiles(pids).length),
        PTY: each((pids) => openFiles(pids).filter((path) => /ptmx|\/pts\//.test(path)).length),
      }
      console.error(`Minute ${minute}: ${JSON.stringify(sample)}`)
      samples.push(sample)
    }
    // The first sixth fills the scrollback and the caches.
    const sixth = Math.ceil(MINUTES / 6)
    const line = (work: string, unit: string, target: number): Comparison => {
      const totals = samples.map((sample) => sum(Object.values(sample[unit] ?? {})))
      const muster = totals.slice(-sixth)
      const early = median(totals.slice(sixth, 2 * sixth))
      const against = `minutes ${sixth + 1} to ${2 * sixth}`
      return { work, program: 'replay', unit, muster, against, reference: muster.map(() => early), target }
    }
    return [
      line(`memory after ${MINUTES} minutes, window with ${AGENTS} agents`, 'MB', 1.1),
      line('the same, file descriptors', 'descriptor', 1.1),
      line('the same, PTYs', 'PTY', 1),
    ]
  })

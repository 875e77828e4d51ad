import { setTimeout as sleep } from 'node:timers/promises'
import { BURST_MS } from '../../src/main/notifier'
import { following, type NextLine } from '../follow'
import { interleave, median, percentile, repeat, type Row } from '../measure'
import { paintAfter } from '../paint'
import { BASELINE, onWorkbench, signal, TRANSCRIPT_LAG_MS } from '../workbench'

const START_TURN = 'SIGUSR1'
const END_TURN = 'SIGUSR2'
const NOTIFY = 'member=Notify'
// The baseline looks once a second, so turns must end at every point of that second.
const BASELINE_PERIOD_MS = 1000
const BASELINE_TURNS = 7

export const stateChange: Row = () =>
  onWorkbench(async (workbench) => {
    const { sandbox } = workbench
    const app = await workbench.openWindow()
    // The first is on screen, and Muster does not notify about the pane that the user is looking at.
    const [, ...hidden] = await workbench.startFleets({ agents: 20, megabytes: 5 })

    const musterTurn = async (index: number, onBus: NextLine): Promise<number> => {
      const { name = '', pid } = hidden[index % hidden.length] ?? {}
      await paintAfter(app.row(name), 'working', () => signal(pid, START_TURN))
      // Muster merges notifications that follow each other closely, and this row times single ones.
      await sleep(BURST_MS)
      const notified = onBus(NOTIFY)
      let endedAt = NaN
      const shown = await paintAfter(app.row(name), 'Finished', () => {
        endedAt = Date.now()
        signal(pid, END_TURN)
      })
      return Math.max(shown.at, await notified) - endedAt
    }

    const baselineTurn = async (index: number, onBus: NextLine, onBoard: NextLine): Promise<number> => {
      const name = `agent-${index + 1}`
      const pid = Number((await workbench.baseline('status_of', name)).split('\t')[1])
      // The watcher must have taken its first look before the turn starts.
      await sleep(100)
      signal(pid, START_TURN)
      await onBoard(`${name} user`)
      await sleep(BASELINE_PERIOD_MS * (1 + (index + Math.random()) / BASELINE_TURNS))
      const seen = Promise.all([onBoard(`${name} turn_duration`), onBus(NOTIFY)])
      // The baseline can know nothing before the transcript is written, so its clock starts then.
      const writtenAt = Date.now() + TRANSCRIPT_LAG_MS
      signal(pid, END_TURN)
      return Math.max(...(await seen)) - writtenAt
    }

    const figures = await following(sandbox, ['dbus-monitor', NOTIFY], (onBus) =>
      interleave(3, {
        muster: async () => percentile(await repeat(20, (index) => musterTurn(index, onBus)), 95),
        reference: () =>
          following(sandbox, [BASELINE, 'watch'], async (onBoard) =>
            median(await repeat(BASELINE_TURNS, (index) => baselineTurn(index, onBus, onBoard))),
          ),
      }),
    )
    const work = 'turn ends → shown and notified, p95'
    return [{ work, program: 'stand-in', against: 'baseline median', target: 0.1, ...figures }]
  })

import { setTimeout as sleep } from 'node:timers/promises'
import { interleave, percentile, repeat, type Row } from '../measure'
import { KEYS, showNine, startTypist } from '../typist'
import { assertRunning, onWorkbench, signal } from '../workbench'

const STREAMERS = 19
const TICKS_A_SECOND = 20
const LINES_A_TICK = 5
const LINE_BYTES = 100
const RATE = `${(TICKS_A_SECOND * LINES_A_TICK * LINE_BYTES) / 1000} kB/s`

// `read` serves as a sleep that starts no process. SIGUSR1 turns the output on, and SIGUSR2 off.
const STREAMER = `trap on=1 USR1; trap on= USR2; echo ready
while :; do
  [[ $on ]] && for _ in {1..${LINES_A_TICK}}; do printf '\\e[3%dm%090d\\e[m\\n' $((++line % 7)) $line; done
  read -rt ${1 / TICKS_A_SECOND}
done`

export const echo: Row = () =>
  onWorkbench(async (workbench) => {
    const { sandbox } = workbench
    const app = await workbench.openWindow()
    const key = await startTypist(sandbox, app)
    const streamers = await sandbox.json('spawn', 'shop', '--count', `${STREAMERS}`, '--', 'bash', '-c', STREAMER)
    await showNine(app, /ready/)

    const keysDuringSpawn = async (): Promise<number[]> => {
      const spawn = { done: false }
      const spawned = sandbox.json('spawn', 'shop', '--count', '20').finally(() => (spawn.done = true))
      const samples = []
      while (!spawn.done) samples.push(await key())
      assertRunning(await spawned, 20)
      return samples
    }
    const p95 = async (streaming: boolean, type: () => Promise<number[]>): Promise<number> => {
      for (const { pid } of streamers) signal(pid, streaming ? 'SIGUSR1' : 'SIGUSR2')
      await workbench.flushDisk()
      await sleep(1000)
      return percentile(await type(), 95)
    }

    const { quiet, streaming, spawning } = await interleave(5, {
      quiet: () => p95(false, () => repeat(KEYS, key)),
      streaming: () => p95(true, () => repeat(KEYS, key)),
      spawning: () => p95(true, keysDuringSpawn),
    })
    const line = { program: 'bash', against: 'none streaming', reference: quiet, target: 2 }
    return [
      { ...line, work: `key → echo painted, ${STREAMERS} others at ${RATE}, p95`, muster: streaming },
      { ...line, work: 'the same, during a spawn of 20', muster: spawning },
    ]
  })

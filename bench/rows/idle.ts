import { spawn } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'
import { AGENTS, startPrinters } from '../launch'
import { repeat, type Row } from '../measure'
import { headless, megabytes, processorMs } from '../processes'
import { BASELINE, onWorkbench } from '../workbench'

const ROUNDS = 3
// Long enough for the radar's first look at a plain command, and for Node to give back what the start needed.
const SETTLE_MS = 30_000
const ROUND_MS = 15_000

export const idleCpu: Row = () =>
  onWorkbench(async (workbench) => {
    await workbench.startFleets({ agents: AGENTS, megabytes: 5 })
    const board = spawn(BASELINE, ['poll_board'], { env: workbench.sandbox.env, stdio: 'ignore' })
    try {
      await sleep(SETTLE_MS)
      const [ours, theirs] = [headless(workbench.sandbox), [board.pid ?? NaN]]
      const reference: number[] = []
      const muster = await repeat(ROUNDS, async () => {
        const [ourStart, theirStart] = [processorMs(ours), processorMs(theirs)]
        await sleep(ROUND_MS)
        reference.push(processorMs(theirs) - theirStart)
        return processorMs(ours) - ourStart
      })
      const work = `idle CPU in ${ROUND_MS / 1000} s, ${AGENTS} agents`
      return [{ work, program: 'stand-in', muster, against: 'baseline', reference, target: 0.1 }]
    } finally {
      board.kill()
    }
  })

export const memoryHeadless: Row = () =>
  onWorkbench(async ({ sandbox }) => {
    await startPrinters(sandbox)
    const node = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1e6)'], { env: sandbox.env, stdio: 'ignore' })
    try {
      await sleep(SETTLE_MS)
      const reference: number[] = []
      const muster = await repeat(ROUNDS, async () => {
        await sleep(ROUND_MS / ROUNDS)
        reference.push(megabytes([node.pid ?? NaN]))
        return megabytes(headless(sandbox))
      })
      const work = `memory, headless with ${AGENTS} agents`
      return [{ work, program: 'bash', unit: 'MB', muster, against: 'idle Node', reference, target: 4 }]
    } finally {
      node.kill()
    }
  })

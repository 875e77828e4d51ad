import { rmSync, writeFileSync } from 'node:fs'
import type { Receipt } from '../../src/shared/agent'
import { hold, script } from '../../test/support/scripted-model'
import { AGENTS, withApp } from '../launch'
import { interleave, percentile, repeat, time, until, type Row } from '../measure'
import { megabytes, treeOf, windowed } from '../processes'
import { recordTurn, TURN } from '../recording'
import { KEYS, showNine, startTypist } from '../typist'
import { assertRunning, onWorkbench } from '../workbench'

/** Starts that many agents with the window open, and measures while all of them are in a turn. */
export function crowd(program: 'Claude Code' | 'replay', count: number): Row {
  return () =>
    onWorkbench(async (workbench) => {
      const { sandbox } = workbench
      const memoryOf = (app = NaN): number => megabytes(Object.values(windowed(sandbox, app)).flat())
      const bare = await withApp(sandbox, 'bare', ({ pid }) => megabytes(treeOf(pid)))
      const app = await workbench.openWindow()
      if (program === 'replay') await recordTurn(workbench)
      else workbench.useProgram('claude')
      const key = await startTypist(sandbox, app)
      const echo = async (): Promise<number> => percentile(await repeat(KEYS, key), 95)
      const untilShown = (state: string): Promise<void> =>
        until(`the sidebar shows ${count} agents as ${state}`, async () => {
          const shown = await app.page.locator(`[data-agent^="shop-"] [data-state="${state}"]`).count()
          return shown === count
        })

      const baseline = await time(() => workbench.baseline('spawn', `${count}`, 'true'))
      await workbench.flushDisk()
      const spawn = await time(async () => {
        // Those that wait in the queue, until the memory of the first is known, count too.
        const names = (await sandbox.json('spawn', 'shop', '--count', `${count}`)).map(({ name }) => name)
        assertRunning(await sandbox.json('wait', ...names, '--state', 'starting,idle', '--timeout', '600'), count)
      })
      await untilShown('idle')
      await showNine(app, /ready|❯/)
      const quiet = await echo()

      const held = `${sandbox.root}/recording.held`
      writeFileSync(held, '')
      const prompt = program === 'replay' ? 'Go on' : script(...TURN, hold())
      const names = Array.from({ length: count }, (_, index) => `shop-${index + 1}`)
      const receipts = await Promise.all(names.map((name) => sandbox.json<Receipt>('tell', name, prompt)))
      const lost = receipts.filter(({ delivery }) => delivery === 'failed' || delivery === 'unconfirmed').length
      if (lost > 0) throw new Error(`${lost} prompts were not confirmed.`)
      await untilShown('working')
      const busy = await echo()
      const { status, empty } = await interleave(9, {
        status: () =>
          time(async () => {
            const working = (await sandbox.json('status')).filter(({ state }) => state === 'working').length
            if (working !== count) throw new Error(`${working} of ${count} agents in a turn are shown as working.`)
          }),
        empty: () => workbench.timeEmptyScript(),
      })
      const memory = memoryOf(app.electron.process().pid)
      rmSync(held)
      sandbox.model.release()
      await untilShown('idle')
      const unfinished = (await sandbox.json('status', ...names)).filter(({ lastMessage }) => !lastMessage)
      if (unfinished.length > 0) throw new Error(`${unfinished.length} agents are idle with no reply.`)

      const scale = count / AGENTS
      return [
        {
          work: `spawn ${count}, window open`,
          muster: [spawn],
          against: 'baseline with `true`',
          reference: [baseline],
          target: null,
        },
        {
          work: `key → echo painted, ${count} working, p95`,
          muster: [busy],
          against: 'all idle',
          reference: [quiet],
          target: 2,
        },
        {
          work: `status of ${count} working, CLI`,
          muster: status,
          against: 'empty script',
          reference: empty,
          target: 2 * scale,
        },
        {
          work: `memory, window with ${count} working`,
          unit: 'MB',
          muster: [memory],
          against: 'bare Electron window',
          reference: [bare],
          target: 1.75 * scale,
        },
      ].map((line) => ({ ...line, program }))
    })
}

import { setTimeout as sleep } from 'node:timers/promises'
import { AGENTS, startPrinters } from '../launch'
import { percentile, repeat, type Row } from '../measure'
import { paintAfter } from '../paint'
import { onWorkbench } from '../workbench'

const ROUNDS = 3
const TWO_FRAMES_MS = 2000 / 60
// A brisk pass over the tabs, and uneven, so that the keys fall at every point of a frame.
const pause = (): Promise<void> => sleep(300 + Math.random() * 50)

export const tabSwitch: Row = () =>
  onWorkbench(async (workbench) => {
    const { page } = await workbench.openWindow()
    await startPrinters(workbench.sandbox)
    const pass = async (count: number): Promise<number> => {
      const tabs = await page.getByRole('tab').allTextContents()
      const from = tabs.indexOf(await page.getByRole('tab', { selected: true }).innerText())
      const samples = await repeat(count, async (index) => {
        await pause()
        const text = `${tabs[(from + index + 1) % AGENTS]} is ready.`
        return (await paintAfter(page.locator('.grid'), text, () => page.keyboard.press('BracketRight'))).sinceKeyMs
      })
      return percentile(samples, 95)
    }
    await page.keyboard.down('Control')
    await page.keyboard.down('Shift')
    const first: number[] = []
    const again = await repeat(ROUNDS, async () => {
      // A new page has no copy of any terminal.
      await page.reload()
      await page.locator('.grid .xterm-rows', { hasText: 'is ready.' }).waitFor()
      first.push(await pass(AGENTS - 1))
      return pass(AGENTS)
    })
    const line = { program: 'bash', against: '2 frames', reference: first.map(() => TWO_FRAMES_MS), target: 1 }
    return [
      { ...line, work: 'switch tab → painted, p95', muster: again },
      { ...line, work: 'the same, on a first visit', muster: first },
    ]
  })

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { cleaningUp } from '../../test/support/cleaning-up'
import { startSshHost } from '../../test/support/ssh-host'
import { interleave, median, repeat, time, type Row } from '../measure'
import { startTypist } from '../typist'
import { assertRunning, onWorkbench } from '../workbench'

/** One way, as the test's network holds each packet back. */
const DELAYS_MS = { near: 20, middle: 40, far: 60 }
const AGENTS_EACH = 20
const KEYS = 30

export const remote: Row = () =>
  onWorkbench(async (workbench) => {
    const { sandbox } = workbench
    const hosts: Awaited<ReturnType<typeof startSshHost>>[] = []
    const measure: Row = async () => {
      const app = await workbench.openWindow()
      for (const [name, delayMs] of Object.entries(DELAYS_MS)) {
        const host = await startSshHost(sandbox, name)
        hosts.push(host)
        await host.add()
        await host.addShop()
        const flags = ['--count', `${AGENTS_EACH}`, '--', 'cat']
        assertRunning(await sandbox.json('spawn', `shop@${name}`, ...flags), AGENTS_EACH)
        host.network.delayMs = delayMs
      }
      const timeStatus = (wanted: number, ...names: string[]): Promise<number> =>
        time(async () => {
          const live = (await sandbox.json('status', ...names)).filter(({ warnings }) => warnings.length === 0)
          assertRunning(live, wanted)
        })
      const farthest = Array.from({ length: AGENTS_EACH }, (_, index) => `shop-${index + 1}@far`)
      const status = await interleave(15, {
        muster: () => timeStatus(hosts.length * AGENTS_EACH),
        reference: () => timeStatus(AGENTS_EACH, ...farthest),
      })

      const typing = async (host?: string): Promise<() => Promise<number>> => {
        const key = await startTypist(sandbox, app, host)
        return async () => {
          await app.row(host ? `typist@${host}` : 'typist').click()
          await app.page.locator('[data-terminal] .xterm-rows', { hasText: 'ready' }).waitFor()
          return median(await repeat(KEYS, key))
        }
      }
      const cat = spawn('ssh', ['near', 'cat'], { env: sandbox.env })
      const roundTrip = (): Promise<number> => time(() => (cat.stdin.write('x'), once(cat.stdout, 'data')))
      await once(cat.stdout, 'data')
      const { muster, local, link } = await interleave(5, {
        muster: await typing('near'),
        local: await typing(),
        link: async () => median(await repeat(KEYS, roundTrip)),
      }).finally(() => cat.kill())
      const reference = local.map((ms, round) => ms + (link[round] ?? NaN))
      return [
        {
          work: 'key → echo painted, over SSH',
          program: 'bash',
          muster,
          against: 'local + one round trip',
          reference,
          target: 1,
        },
        {
          work: 'status of 3 hosts with 20 each, CLI',
          program: '`cat`',
          against: 'the slowest alone',
          target: 1.1,
          ...status,
        },
      ]
    }
    return cleaningUp(async () => {
      for (const host of hosts) await host.dispose()
    }, measure)
  })

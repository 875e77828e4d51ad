import { desktopTest, test } from '../support/fixtures'
import { injectFaults, WITH_WINDOW, WITHOUT_WINDOW } from './harness'

const COUNT = Number(process.env.MUSTER_TEST_FAULTS)
const FIRST_SEED = Number(process.env.MUSTER_TEST_SEED)
// Each seed has a home of its own, so a failure is never far from its start.
const FAULTS_A_SEED = 25
const WINDOW_EVERY = 3

const tally = new Map<string, number>()
const echoesMs: number[] = []

for (let done = 0, seed = FIRST_SEED; done < COUNT; done += FAULTS_A_SEED, seed++) {
  const count = Math.min(FAULTS_A_SEED, COUNT - done)
  const [run, victims] = seed % WINDOW_EVERY === 0 ? [desktopTest, WITH_WINDOW] : [test, WITHOUT_WINDOW]
  run(`the promises hold through ${count} faults (seed ${seed})`, { timeout: 900_000 }, async ({ sandbox }) => {
    const struck = await injectFaults(sandbox, seed, count, victims)
    for (const { victim, during } of struck)
      for (const what of [`of ${victim}`, ...during.map((command) => `during ${command}`)])
        tally.set(what, (tally.get(what) ?? 0) + 1)
    const counts = [...tally].map(([what, times]) => `${what} ${times}`)
    console.log(`Faults so far: ${counts.sort().join(', ')}`)
    echoesMs.push(...struck.flatMap((each) => each.echoesMs))
    echoesMs.sort((a, b) => a - b)
    const [median, p95, worst] = [0.5, 0.95, 1].map((part) =>
      echoesMs[Math.ceil(part * echoesMs.length) - 1]?.toFixed(1),
    )
    console.log(`Echo of ${echoesMs.length} keys: median ${median} ms, p95 ${p95} ms, worst ${worst} ms`)
  })
}

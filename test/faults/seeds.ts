import { test } from '../support/fixtures'
import { injectFaults } from './harness'

const COUNT = Number(process.env.MUSTER_TEST_FAULTS)
const FIRST_SEED = Number(process.env.MUSTER_TEST_SEED)
// Each seed has a home of its own, so a failure is never far from its start.
const FAULTS_A_SEED = 25

for (let done = 0, seed = FIRST_SEED; done < COUNT; done += FAULTS_A_SEED, seed++) {
  const count = Math.min(FAULTS_A_SEED, COUNT - done)
  test(`the promises hold through ${count} faults (seed ${seed})`, { timeout: 300_000 }, async ({ sandbox }) => {
    const victims = await injectFaults(sandbox, seed, count)
    const tally = [...new Set(victims)]
      .sort()
      .map((kind) => `${kind} ${victims.filter((each) => each === kind).length}`)
    console.log(`Killed: ${tally.join(', ')}`)
  })
}

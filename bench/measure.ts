import { setTimeout as sleep } from 'node:timers/promises'

/** One line of the table. Each side has one figure a round, in milliseconds. */
export interface Comparison {
  work: string
  program: string
  /** What is counted, where the figures are not times. */
  unit?: string
  muster: number[]
  against: string
  reference: number[]
  /** The highest ratio that meets the target. Null for a line that only gives context. */
  target: number | null
}

export type Row = () => Promise<Comparison[]>

/** Runs every side once a round, each round starting with the next side, so that drift hits all alike. */
export async function interleave<Side extends string>(
  rounds: number,
  sides: Record<Side, () => Promise<number>>,
): Promise<Record<Side, number[]>> {
  const names = Object.keys(sides) as Side[]
  const figures = Object.fromEntries(names.map((name) => [name, [] as number[]])) as Record<Side, number[]>
  for (let round = 0; round < rounds; round++) {
    const first = round % names.length
    for (const name of [...names.slice(first), ...names.slice(0, first)]) figures[name].push(await sides[name]())
  }
  return figures
}

export async function repeat(times: number, sample: (index: number) => Promise<number>): Promise<number[]> {
  const samples = []
  for (let index = 0; index < times; index++) samples.push(await sample(index))
  return samples
}

export async function time(work: () => unknown): Promise<number> {
  const start = performance.now()
  await work()
  return performance.now() - start
}

/** By nearest rank. */
export function percentile(samples: number[], rank: number): number {
  return samples.toSorted((a, b) => a - b)[Math.ceil((samples.length * rank) / 100) - 1] ?? NaN
}

export const median = (samples: number[]): number => percentile(samples, 50)

const PATIENCE_MS = 180_000

/** Polls, so it serves to prepare a measurement and never to end one. */
export async function until(what: string, isMet: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS
  while (!(await isMet())) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting until ${what}.`)
    await sleep(50)
  }
}

/** Turns a hang into a failure. */
export function inTime<Value>(what: string, promise: Promise<Value>): Promise<Value> {
  const late = sleep(PATIENCE_MS, null, { ref: false }).then(() =>
    Promise.reject(new Error(`Gave up waiting until ${what}.`)),
  )
  return Promise.race([promise, late])
}

import * as fc from 'fast-check'

/** Makes a property test try the same inputs on every run. */
export const SEEDED = { seed: 1, numRuns: 50 }

export const cuts = fc.array(fc.noBias(fc.nat()), { maxLength: 40, size: 'max' })

/** Each place counts round from the start. */
export function cutAt(bytes: Buffer, places: number[]): Buffer[] {
  const ends = [...places.map((place) => place % (bytes.length + 1)), bytes.length].sort((a, b) => a - b)
  return ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end))
}

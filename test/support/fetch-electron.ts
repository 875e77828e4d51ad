import { electronDist } from './sandbox'

/** Runs before the end-to-end tests, so that a first download counts against no test's time limit. */
export async function setup(): Promise<void> {
  process.env.ELECTRON_OVERRIDE_DIST_PATH = await electronDist()
}

import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { readText } from '../../src/core/system/files'
import type { Sandbox } from '../support/sandbox'

const HOUR_SECONDS = 3600

/** Sets the clock of the sandbox's Muster and recorders this far ahead. The first call must come before they start. */
export function setClock(sandbox: Sandbox, hours: number) {
  sandbox.env.NODE_OPTIONS = `--require ${JSON.stringify(join(import.meta.dirname, 'shifted-clock.cjs'))}`
  writeFileAtomic.sync(join(sandbox.home, 'clock'), `${hours * HOUR_SECONDS}\n`, { fsync: false })
}

export function clockOf(sandbox: Sandbox) {
  return Number(readText(join(sandbox.home, 'clock'))) / HOUR_SECONDS
}

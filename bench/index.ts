import { cpus } from 'node:os'
import { electronDist } from '../test/support/sandbox'
import type { Comparison, Row } from './measure'
import { broadcast } from './rows/broadcast'
import { crowd } from './rows/crowd'
import { echo } from './rows/echo'
import { features } from './rows/features'
import { hour } from './rows/hour'
import { idleCpu, memoryHeadless } from './rows/idle'
import { kill } from './rows/kill'
import { memoryWindow } from './rows/memory-window'
import { peek } from './rows/peek'
import { poll } from './rows/poll'
import { radar } from './rows/radar'
import { remote } from './rows/remote'
import { spawnOne } from './rows/spawn-1'
import { spawnTwenty } from './rows/spawn-20'
import { start } from './rows/start'
import { stateChange } from './rows/state-change'
import { status } from './rows/status'
import { tabSwitch } from './rows/tab-switch'
import { tell } from './rows/tell'
import { throughput } from './rows/throughput'
import { table } from './table'

const ROWS: Record<string, Row> = {
  'spawn-1': spawnOne,
  'spawn-20': spawnTwenty,
  'status-20': status({ agents: 20, megabytes: 5 }),
  peek,
  tell,
  broadcast,
  kill,
  'state-change': stateChange,
  throughput,
  echo,
  poll,
  radar,
  'tab-switch': tabSwitch,
  start,
  'memory-window': memoryWindow,
  'memory-headless': memoryHeadless,
  'idle-cpu': idleCpu,
  features,
  remote,
  // Last, since they leave this process so large that starting any other takes 28 ms more, which flatters a ratio.
  'status-50mb': status({ agents: 20, megabytes: 50 }),
  'status-200': status({ agents: 200, megabytes: 5 }),
}

/** Too long or too heavy for every run. */
const ON_DEMAND: Record<string, Row> = {
  'crowd-claude': crowd('Claude Code', 50),
  'crowd-replay': crowd('replay', 200),
  hour,
}

const words = process.argv.slice(2)
const selects = (word: string, name: string): boolean => name === word || name.startsWith(`${word}-`)
const rows = words.length > 0 ? { ...ROWS, ...ON_DEMAND } : ROWS
const unknown = words.find((word) => !Object.keys(rows).some((name) => selects(word, name)))
if (unknown) {
  console.error(`There is no row "${unknown}". The rows are: ${Object.keys(rows).join(', ')}.`)
  process.exit(2)
}

process.env.ELECTRON_OVERRIDE_DIST_PATH = await electronDist()
const comparisons: Comparison[] = []
for (const [name, row] of Object.entries(rows)) {
  if (words.length > 0 && !words.some((word) => selects(word, name))) continue
  console.error(`Measuring ${name}…`)
  try {
    comparisons.push(...(await row()))
  } catch (error) {
    console.error(`${name} failed:`, error)
    process.exitCode = 1
  }
}
console.log(`\n${cpus().length} × ${cpus()[0]?.model}, ${process.platform}, Node ${process.versions.node}\n`)
console.log(await table(comparisons))

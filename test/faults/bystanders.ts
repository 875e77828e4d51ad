// Two agents that no random command meets: one waits in a permission dialog, and the user types to the other.
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { readText } from '../../src/core/system/files'
import { openViewer } from '../support/viewer'
import type { World } from './world'

// recorder.sh knows both names.
export const ASKER = 'asker'
const TYPIST = 'typist'
export const BYSTANDERS = [ASKER, TYPIST]

const KEY_EVERY_MS = 20
const ECHO_WITHIN_MS = 20_000

/** At first, and again after a fault has ended them. */
export async function startBystanders(world: World) {
  for (const name of BYSTANDERS) {
    const agent = world.fleet.find((each) => each.name === name)
    if (!agent) await world.call('spawn', { project: 'shop', name })
    else if (!agent.pid) await world.call('resume', { agents: [name] })
  }
}

export function* dialogIsLeftAlone({ sandbox }: World) {
  const keys = readText(join(sandbox.home, 'answered'))
  if (keys !== null) yield `dialog answered with: ${JSON.stringify(keys)}`
}

/** Types until `stop`, which gives the time that each key took to come back. */
export async function startTyping({ sandbox }: World) {
  let echoed = () => {}
  const viewer = await openViewer(sandbox, TYPIST, (frame) => {
    if (frame.kind === 'data' && frame.data.includes('k')) echoed()
  })
  const echoesMs: number[] = []
  const stopped = new AbortController()
  const typing = (async () => {
    while (!stopped.signal.aborted) {
      const start = performance.now()
      await new Promise<void>((resolve, reject) => {
        const timer = setTimeout(reject, ECHO_WITHIN_MS, new Error('lost key'))
        const end = () => (clearTimeout(timer), resolve())
        echoed = () => (echoesMs.push(performance.now() - start), end())
        // With the pty host or the program, the terminal has gone.
        stopped.signal.onabort = () => stopped.signal.reason === 'ended' && end()
        viewer.type('k\x7f').catch(() => {})
      })
      await sleep(KEY_EVERY_MS)
    }
  })()
  typing.catch(() => {})
  return async (world: World) => {
    stopped.abort(world.spared.has(TYPIST) ? 'over' : 'ended')
    await typing.finally(viewer.close)
    return echoesMs
  }
}

import type { Environment, Reply } from '../shared/core-protocol'
import { CoreClient } from '../shared/node/core-client'
import { musterHome } from '../shared/node/home'
import { hasDisplay } from '../shared/node/platform'
import { backgroundLaunch, entryFile, startDetached } from '../shared/node/processes'

export interface Connection {
  home: string
  call(command: string, input: object): Promise<Reply>
  close(): void
}

/** A shell may be left in the worktree of an agent that has been killed. */
function currentFolder(): string {
  try {
    return process.cwd()
  } catch {
    return process.env.PWD ?? '/'
  }
}

/** Reaches the core as whoever runs this process, starting one if need be. */
export function connect({ mcp = false } = {}): Connection {
  const home = musterHome()
  const client = new CoreClient({ home, startCore: (giveUp) => startDetached(backgroundLaunch('core', home), giveUp) })
  const caller = {
    agent: process.env.MUSTER_AGENT || null,
    mcp,
    shell: { cwd: currentFolder(), env: { ...process.env } as Environment, coreFile: entryFile('core') },
  }
  return { home, call: (command, input) => client.call({ ...caller, command, input }), close: () => client.close() }
}

/** The value of a call that must succeed. */
export async function valueOf<Value>(replying: Promise<Reply>): Promise<Value> {
  const { value, failure } = await replying
  if (failure) throw new Error(failure.message)
  return value as Value
}

/** `open` finds no window when the app is not running. Returns what to tell the caller, if anything. */
export async function openWindowFor(command: string, { value }: Reply): Promise<string[]> {
  if (command !== 'open' || (value as { shown: boolean } | null)?.shown !== false) return []
  if (!hasDisplay()) return ['There is no display. The next window will open on that agent.']
  await (await import('./window')).openWindow()
  return []
}

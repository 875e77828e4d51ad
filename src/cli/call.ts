import type { Environment, Reply } from '../shared/core-protocol'
import { CoreClient } from '../shared/node/core-client'
import { musterHome } from '../shared/node/home'
import { backgroundLaunch, startDetached } from '../shared/node/processes'
import type { CommandCall } from './arguments'
import { complain, print, render } from './print'

const EXIT_STATUS = { failed: 1, usage: 2 }

/** Has the core run a command, starting one if need be, and prints the reply. Returns the exit status. */
export async function runCommand({ spec, input, json }: CommandCall): Promise<number> {
  const home = musterHome()
  const client = new CoreClient({ home, startCore: () => startDetached(backgroundLaunch('core', home)) })
  const shell = { cwd: process.cwd(), env: { ...process.env } as Environment }
  const { value, notes, failure } = await client.call({
    command: spec.name,
    input,
    agent: process.env.MUSTER_AGENT || null,
    shell,
  })
  // A core that is stopping closes the connection as it ends, so "stop" returns only when it has.
  if (spec.name !== 'stop' || failure) client.close()
  if (value !== null) print(json ? JSON.stringify(value) : render(spec.prints, value))
  for (const note of notes) complain(note)
  if (failure) complain(failure.message)
  if (needsWindow(value)) {
    const { hasDisplay, openWindow } = await import('./window')
    if (hasDisplay()) await openWindow()
    else complain('There is no display. The next window will open on that agent.')
  }
  return failure ? EXIT_STATUS[failure.kind] : 0
}

function needsWindow(value: Reply['value']): boolean {
  return typeof value === 'object' && value !== null && 'shown' in value && value.shown === false
}

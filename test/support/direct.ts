import { onTestFinished } from 'vitest'
import type { Reply, Request } from '../../src/shared/core-protocol'
import { CoreClient } from '../../src/shared/node/core-client'
import type { Sandbox } from './sandbox'

/** Calls without the CLI's start-up, so that calls really meet. With no shell, it calls as the window does. */
export function connect(sandbox: Sandbox, shell: Request['shell'] = { cwd: sandbox.home, env: sandbox.env }) {
  const client = new CoreClient({ home: sandbox.musterHome, startCore: () => {} })
  onTestFinished(() => client.close())
  return (command: string, input: object): Promise<Reply> => client.call({ command, input, agent: null, shell })
}

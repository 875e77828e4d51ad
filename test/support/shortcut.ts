// Starting the CLI for each call would take a fifth of the run. This parses a call as it does, and asks the core itself.
import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { inject } from 'vitest'
import { parseArguments } from '../../src/cli/arguments'
import type { CoreApi, Reply } from '../../src/shared/core-protocol'
import { rpc, tryConnect } from '../../src/shared/node/rpc'
import { CLI } from './paths'
import type { Sandbox } from './sandbox'

const CLI_START_MS = 80
const MAX_ATTEMPTS = 4
// For these the CLI does more than ask and print.
const OWN_WORK = new Set(['stop', 'open', 'events', 'attach'])

/** Null when no core runs. */
export async function askCore(sandbox: Sandbox, command: string, input: object): Promise<Reply | null> {
  // As long as the CLI takes on a busy machine, or polls would crowd out what they wait for.
  await sleep(CLI_START_MS)
  const request = { id: randomUUID(), command, input, agent: null, shell: { cwd: sandbox.home, env: sandbox.env } }
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    if (attempt > 0) await sandbox.muster('project', 'list')
    const socket = await tryConnect(join(sandbox.musterHome, 'run', 'core.sock'))
    if (!socket && attempt === 0) return null
    const reply = await (socket && rpc<CoreApi>(socket, {}).call(request))?.catch(() => null)
    socket?.destroy()
    if (reply) return reply
  }
  throw new Error(`The core went away during "${command}".`)
}

/** Null leaves the call to the CLI. */
export function shortcutFor(sandbox: Sandbox, { onlyReads }: { onlyReads: boolean }): Sandbox['shortcut'] {
  return async (args) => {
    const call = parseArguments(inject('specs'), args)
    if (call.kind !== 'command' || OWN_WORK.has(call.spec.name) || call.html || args.includes('-')) return null
    const isUsualCli = sandbox.cli.length === 2 && sandbox.cli[1] === CLI
    return isUsualCli && (call.spec.readOnly || !onlyReads) ? askCore(sandbox, call.spec.name, call.input) : null
  }
}

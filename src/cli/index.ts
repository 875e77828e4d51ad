#!/usr/bin/env node
import { CommanderError } from 'commander'
import type { CommandSpec } from '../shared/core-protocol'
import { messageOf } from '../shared/text'
import { parseArguments } from './arguments'
import { complain, print } from './print'
import { runCommand } from './run-command'

/** Put here by the build, from the command table. JSON loads faster than the same data as code. */
declare const COMMAND_SPECS: string
const specs = JSON.parse(COMMAND_SPECS) as CommandSpec[]

const WRONG_CALL = 2

async function main(): Promise<number> {
  const invocation = parseArguments(specs, process.argv.slice(2))
  switch (invocation.kind) {
    case 'command':
      return runCommand(invocation)
    case 'window':
      await (await import('./window')).openWindow()
      return 0
    case 'mcp':
      await (await import('./mcp')).serveMcp(specs, invocation.manager || !process.env.MUSTER_AGENT)
      return 0
    case 'completion':
      print((await import('./completion')).COMPLETION_SCRIPTS[invocation.shell])
      return 0
    case 'complete': {
      const words = await (await import('./completion')).complete(specs, invocation.words)
      print(words.join('\n'))
      return words.length > 0 ? 0 : 1
    }
    case 'link':
      await (await import('./link')).serveLink(invocation.to)
      return 0
    case 'serve':
      if (!(await (await import('../core/serve')).serve('serve'))) throw new Error('"muster serve" is running already.')
      complain('Muster is serving. Ctrl+C leaves the agents running; "muster stop" puts them to sleep.')
      return 0
  }
}

main().then(
  (status) => (process.exitCode = status),
  (error: unknown) => {
    if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : WRONG_CALL)
    complain(messageOf(error))
    process.exit(1)
  },
)

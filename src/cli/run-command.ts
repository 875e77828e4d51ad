import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { PullView } from '../shared/pulls'
import type { CommandCall } from './arguments'
import { connect, openWindowFor, valueOf } from './call'
import { complain, print } from './print'
import { render } from './render'

const EXIT_STATUS = { failed: 1, usage: 2 }
const TEXT_FIELDS = ['text', 'prompt', 'question', 'token', 'body']

/** Has the core run a command, and prints the reply. Returns the exit status. */
export async function runCommand({ spec, input, json, watch, html }: CommandCall): Promise<number> {
  for (const field of TEXT_FIELDS.filter((name) => input[name] === '-')) {
    input[field] = await (await import('node:stream/consumers')).text(process.stdin)
  }
  const core = connect()
  if (watch) return (await import('./follow')).watchBoard(core, input, json)
  if (spec.name === 'events') return (await import('./follow')).streamEvents(core, input)
  if (spec.name === 'attach') {
    const { terminal } = await valueOf<{ terminal: string }>(core.call(spec.name, input))
    return (await import('./attach')).attach(core, terminal)
  }
  const reply = await core.call(spec.name, input)
  const { value, notes, failure } = reply
  // A core that is stopping closes the connection as it ends, so "stop" returns only when it has.
  if (spec.name !== 'stop' || failure) core.close()
  if (html && value !== null) {
    const page = (await import('./pulls-page')).pullsPage(value as PullView[], notes)
    const file = html === true ? (json || process.stdout.isTTY) && join(core.home, 'prs.html') : html
    if (file) writeFileSync(file, page)
    print(json ? JSON.stringify(value) : file || page)
  } else if (value !== null) print(json ? JSON.stringify(value) : await render(input.csv ? 'csv' : spec.prints, value))
  for (const note of [...notes, ...(await openWindowFor(spec.name, reply))]) complain(note)
  if (failure) complain(failure.message)
  return failure ? EXIT_STATUS[failure.kind] : 0
}

import type { AgentView, FleetEvent } from '../shared/agent'
import { valueOf, type Connection } from './call'
import { print } from './print'
import { render } from './render'

// Ages and summaries change with no event.
const REDRAW_SECONDS = 2

interface Events {
  cursor: number
  events: FleetEvent[]
}

export async function streamEvents(core: Connection, input: Record<string, unknown>): Promise<number> {
  const deadline = typeof input.timeout === 'number' ? performance.now() + input.timeout * 1000 : null
  let { after } = input
  do {
    const timeout = deadline === null ? undefined : Math.max(0, deadline - performance.now()) / 1000
    const { cursor, events } = await valueOf<Events>(core.call('events', { ...input, after, timeout }))
    print(events.map((event) => JSON.stringify(event)).join('\n'))
    after = cursor
  } while (deadline === null || performance.now() < deadline)
  core.close()
  return 0
}

/** Redraws the board in a terminal. Elsewhere it prints each board that differs from the last. */
export async function watchBoard(core: Connection, input: object, json: boolean): Promise<never> {
  const { stdout } = process
  let { cursor } = await valueOf<Events>(core.call('events', { timeout: 0 }))
  for (let shown = ''; ;) {
    const agents = await valueOf<AgentView[]>(core.call('status', input))
    const board = json ? JSON.stringify(agents) : await render('agents', agents)
    if (stdout.isTTY && !json) {
      const lines = board.split('\n')
      const fitting =
        lines.length > stdout.rows
          ? [...lines.slice(0, stdout.rows - 1), `and ${lines.length - stdout.rows + 1} more`]
          : lines
      stdout.write(`\x1b[H${fitting.map((line) => `\x1b[2K${line}`).join('\n')}\x1b[J`)
    } else if (board !== shown) print(json ? board : `${board}\n`)
    shown = board
    ;({ cursor } = await valueOf<Events>(core.call('events', { after: cursor, timeout: REDRAW_SECONDS })))
  }
}

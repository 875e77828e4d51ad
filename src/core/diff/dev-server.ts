import { once } from 'node:events'
import { connect } from 'node:net'
import type { AgentView } from '../../shared/agent'

// Loopback answers at once, but Windows takes seconds to refuse.
const CONNECT_LIMIT_MS = 300

/** The address of the first of its ports that takes a connection. Nothing is sent. */
export async function findDevServer({ name, ports }: Pick<AgentView, 'name' | 'ports'>): Promise<string> {
  for (let port = ports.first; port <= ports.last; port++)
    if ((await listens('127.0.0.1', port)) || (await listens('::1', port))) return `http://localhost:${port}/`
  throw new Error(
    `Nothing listens on the ports of ${name}, ${ports.first} to ${ports.last}. Ask it to start its dev server on $PORT.`,
  )
}

function listens(host: string, port: number): Promise<boolean> {
  const socket = connect({ host, port })
  return once(socket, 'connect', { signal: AbortSignal.timeout(CONNECT_LIMIT_MS) })
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy())
}

import type { Socket } from 'node:net'
import type { CoreApi, CoreEvents, RelayEvents, Reply, Request } from '../shared/core-protocol'
import { rpc } from '../shared/node/rpc'
import type { Client } from './clients'
import { dispatch, mustFinish } from './commands/dispatch'
import type { Core } from './core'

// Longer than another machine goes on trying.
const REPLY_KEPT_MS = 120_000
const RECEIVING_EVERY_MS = 2000

const relayedReplies = new Map<string, Promise<Reply>>()

/** A link can break while this core lives on, and the call then comes again. It gets the first one's reply. */
export function dispatchOnce(core: Core, request: Request, gone: AbortSignal): Promise<Reply> {
  const { id, command, input, relayed } = request
  if (!relayed || !mustFinish(command)) return dispatch(core, request, gone)
  // One id may serve several calls, such as the answers to a group of agents.
  const key = JSON.stringify([id, command, input])
  const known = relayedReplies.get(key)
  if (known) return known
  const reply = dispatch(core, request, gone)
  relayedReplies.set(key, reply)
  void reply.then(() => setTimeout(() => relayedReplies.delete(key), REPLY_KEPT_MS))
  return reply
}

/** Serves one connection until it closes. */
export function serveClient(
  core: Core,
  socket: Socket,
  answer: (request: Request, gone: AbortSignal) => Promise<Reply>,
): void {
  const underWay = new Map<string, AbortController>()
  const api: CoreApi = {
    subscribe: (subscription) => core.clients.subscribe(client, subscription),
    ping: () => {},
    presence: (isAway) => void (client.isAway = isAway),
    cancel: (id, reason) => underWay.get(id)?.abort(reason),
    async call(request) {
      const gone = new AbortController()
      underWay.set(request.id, gone)
      const reply = await answer(request, gone.signal)
      underWay.delete(request.id)
      // A window must know of what a command made before it hears the answer.
      if (client.subscription) core.clients.publish()
      return reply
    },
  }
  const peer = rpc<CoreEvents & RelayEvents>(socket, api)
  const client: Client = { peer, subscription: null }
  let toldAt = 0
  socket.on('data', () => {
    if (!client.subscription?.relayed || performance.now() - toldAt < RECEIVING_EVERY_MS) return
    toldAt = performance.now()
    void peer.$callEvent('receiving')
  })
  core.clients.all.add(client)
  socket.on('close', () => {
    core.clients.all.delete(client)
    for (const call of underWay.values()) call.abort('the caller has gone')
  })
}

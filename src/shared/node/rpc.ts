import { createBirpc, type BirpcReturn } from 'birpc'
import { chmodSync, rmSync } from 'node:fs'
import { connect, createServer, type Server, type Socket } from 'node:net'
import type { Duplex } from 'node:stream'
import { lineSplitter } from './lines'
import { IS_POSIX } from './platform'

const MAX_FRAME_MIB = 64
const MAX_FRAME_BYTES = MAX_FRAME_MIB * 1024 * 1024

/** The other end of a socket. `$callEvent` sends without waiting for an answer, and is dropped once closed. */
export type Peer<Remote extends object> = BirpcReturn<Remote, object>

/** The socket closed before the answer came, so the call may or may not have run. */
export class Disconnected extends Error {}

/** Refuses a message that the other end would drop, since its caller would wait for ever. */
function serialize({ e: error, ...message }: { e?: unknown }): string {
  const line = JSON.stringify({ ...message, e: error instanceof Error ? error.message : error })
  // Counting bytes takes a pass over the text, and no character has more than three.
  if (line.length * 3 > MAX_FRAME_BYTES && Buffer.byteLength(line) > MAX_FRAME_BYTES)
    throw new Error(`A call or its answer must be at most ${MAX_FRAME_MIB} MiB.`)
  return `${line}\n`
}

/** Two-way calls over a socket, one JSON message a line. `onGone` runs before any call learns that it has closed. */
export function rpc<Remote extends object>(socket: Duplex, local: object, onGone = (): void => {}): Peer<Remote> {
  const peer = createBirpc<Remote, object>(local, {
    timeout: -1,
    post: (line: string) => {
      if (!socket.writable) return
      // Messages of one moment share one system call.
      if (!socket.writableCorked) {
        socket.cork()
        process.nextTick(() => socket.uncork())
      }
      socket.write(line)
    },
    on: (receive) =>
      socket.on(
        'data',
        lineSplitter(MAX_FRAME_BYTES, (line) => receive(line)),
      ),
    serialize,
    deserialize: (line: Buffer) => {
      try {
        const { e: error, ...message } = JSON.parse(line.toString()) as { e?: string }
        return { ...message, e: error && new Error(error) }
      } catch {
        socket.destroy()
        return {}
      }
    },
    onRequest: (request, send) => {
      if (!socket.destroyed) return send(request)
      onGone()
      return Promise.reject(new Disconnected())
    },
    // An answer that cannot be sent is replaced by its error. Every other error is the caller's, and true would hide it.
    onGeneralError: (_error, answering) => answering !== undefined,
  })
  socket.on('error', () => socket.destroy())
  socket.on('close', onGone)
  socket.on('close', () => peer.$rejectPendingCalls(({ reject }) => reject(new Disconnected())))
  return peer
}

/** Null when nothing listens there. */
export function tryConnect(path: string): Promise<Socket | null> {
  return new Promise((resolve) => {
    const socket = connect(path, () => resolve(socket)).once('error', () => resolve(null))
  })
}

/** A process that was killed leaves its socket file behind. */
export function removeSocket(path: string): void {
  if (IS_POSIX) rmSync(path, { force: true })
}

export function listen(path: string, onSocket: (socket: Socket) => void): Promise<Server> {
  return new Promise((resolve, reject) => {
    const server = createServer(onSocket).once('error', reject)
    server.listen(path, () => {
      if (IS_POSIX) chmodSync(path, 0o600)
      resolve(server)
    })
  })
}

import { spawn, type IPty } from 'node-pty'
import { readSync } from 'node:fs'
import type { Socket } from 'node:net'
import { StringDecoder } from 'node:string_decoder'
import type { Launch, Size } from '../shared/host-protocol'
import { IS_POSIX } from '../shared/node/platform'

/** Members of node-pty's Unix terminal that its typings leave out. */
interface UnixPty extends IPty {
  fd: number
  _socket: Socket
  _writeStream?: { _writeQueue: unknown[] }
  setEncoding(encoding: BufferEncoding): void
}

const MAX_UNREAD_WRITES = 1000
const READ_BYTES = 4096
// Several times what the kernel holds. A child that outlives the program may print for ever.
const MAX_LAST_READS = 100

/** A program that asks and never reads gets no more answers, since they would pile up in memory. */
export function answerQuery(pty: IPty, data: string): void {
  if (((pty as UnixPty)._writeStream?._writeQueue.length ?? 0) < MAX_UNREAD_WRITES) pty.write(data)
}

function open({ file, args, cwd, env }: Launch, size: Size): UnixPty {
  try {
    return spawn(file, args, { ...size, cwd, env, name: env.TERM }) as UnixPty
  } catch (cause) {
    // node-pty does not say which ran out.
    if (!String(cause).includes('forkpty')) throw cause
    const remedy = 'Put some agents to sleep. "muster doctor" shows the limits.'
    throw new Error(`The system has no terminal, process or open file to spare. ${remedy}`, { cause })
  }
}

/** Starts a process in a PTY. All of its output reaches `onOutput` before it is reported to have exited. */
export function startPty(launch: Launch, size: Size, onOutput: (data: string) => void): IPty {
  const pty = open(launch, size)
  if (!IS_POSIX) {
    pty.onData(onOutput)
    return pty
  }
  // One decoder must see both sources below, as a character may be split between them.
  const decoder = new StringDecoder()
  pty.setEncoding('latin1')
  pty.onData((bytes) => onOutput(decoder.write(Buffer.from(bytes, 'latin1'))))
  // The kernel may hold more: libuv takes a hang-up after a short read for the end, and node-pty closes 200 ms after an exit.
  const { _socket: socket } = pty
  const close = socket._destroy.bind(socket)
  socket._destroy = (error, closed) => {
    for (const bytes of unread(pty.fd)) onOutput(decoder.write(bytes))
    close(error, closed)
  }
  return pty
}

function* unread(fd: number): Iterable<Buffer> {
  const buffer = Buffer.allocUnsafe(READ_BYTES)
  try {
    for (let reads = 0, length; reads < MAX_LAST_READS && (length = readSync(fd, buffer)) > 0; reads++)
      yield buffer.subarray(0, length)
  } catch {
    // EIO marks the true end, and EAGAIN all that there is while a child keeps the terminal open.
  }
}

import { spawn, type IPty } from 'node-pty'
import { readSync } from 'node:fs'
import { StringDecoder } from 'node:string_decoder'
import type { Launch, Size } from '../shared/host-protocol'
import { IS_POSIX } from '../shared/node/platform'

/** Members of node-pty's Unix terminal that its typings leave out. */
interface UnixPty extends IPty {
  fd: number
  _writeStream?: { _writeQueue: unknown[] }
  setEncoding(encoding: BufferEncoding): void
  on(event: 'end', listener: () => void): void
}

const MAX_UNREAD_WRITES = 1000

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
  // libuv takes a hang-up after a short read for the end, though the kernel may hold more.
  pty.on('end', () => {
    const buffer = Buffer.allocUnsafe(65_536)
    try {
      for (let length; (length = readSync(pty.fd, buffer)) > 0;) onOutput(decoder.write(buffer.subarray(0, length)))
    } catch {
      // EIO marks the true end.
    }
  })
  return pty
}

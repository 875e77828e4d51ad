import { accessSync, chmodSync, constants, lstatSync, mkdirSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { IS_POSIX } from './platform'

/** Where Muster keeps everything. */
export function musterHome(env: NodeJS.ProcessEnv = process.env): string {
  return resolve(env.MUSTER_HOME || join(env.HOME ?? env.USERPROFILE ?? '', '.muster'))
}

/** Where detached processes print. */
export const logFile = (home: string): string => join(home, 'muster.log')

/** The app writes its process id here once it has reached the display. */
export const appPidFile = (home: string): string => join(home, 'window', 'app.pid')

/** Null unless the home is there and takes no writing. */
export function whyUnwritable(home: string): string | null {
  try {
    accessSync(home, constants.W_OK)
    return null
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException
    if (code === 'ENOENT') return null
    const cause = code === 'EROFS' ? 'it is on a read-only file system' : `its permissions forbid that (${code})`
    return `Muster cannot write to ${home}, since ${cause}. Nothing in it is lost. Make it writable, and try again.`
  }
}

const STICKY = 0o1000

/** The home's own mode guards all that is in it, since worktrees and agents' files follow the user's umask. */
export function makePrivateHome(home: string): void {
  mkdirSync(home, { recursive: true, mode: 0o700 })
  const { mode, uid } = statSync(home)
  if (!(mode & 0o077)) return
  // Root could close a folder that is meant for all, such as /tmp.
  if (mode & STICKY || uid !== (process.getuid?.() ?? uid))
    throw new Error(`Other users can reach ${home}. Set MUSTER_HOME to a folder of yours, with mode 0700.`)
  chmodSync(home, mode & 0o700)
}

// macOS allows 104 bytes, and Linux 108.
const SOCKET_PATH_BYTES = 100

/** Creates the socket's folder, which only this user can enter. */
export function socketPath(home: string, name: 'core' | 'host'): string {
  if (!IS_POSIX) return `\\\\.\\pipe\\muster-${digest(home)}-${name}`
  makePrivateHome(home)
  const fits = Buffer.byteLength(join(home, 'run', `${name}.sock`)) <= SOCKET_PATH_BYTES
  const folder = fits ? join(home, 'run') : `/tmp/muster-${process.getuid?.()}-${digest(home)}`
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  const { uid, mode } = lstatSync(folder)
  if (uid !== process.getuid?.() || mode & 0o077) {
    throw new Error(`${folder} must be a folder of yours with mode 0700, since Muster's sockets go there.`)
  }
  return join(folder, `${name}.sock`)
}

function digest(home: string): string {
  // Loaded late: it would add 3 ms to every CLI call.
  return process.getBuiltinModule('node:crypto').createHash('sha256').update(home).digest('hex').slice(0, 16)
}

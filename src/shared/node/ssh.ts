import { spawn } from 'node:child_process'
import { Duplex } from 'node:stream'
import type { Environment } from '../core-protocol'
import { oneLine } from '../text'

export const REMOTE_APP = '.muster/app'
/** Begins the line after which the link carries only Muster's protocol. The installed build follows. */
export const GREETING = 'muster-link '

// Start-up files may print anything before the greeting.
const MAX_NOISE = 65_536
const KEPT_ERROR_CHARACTERS = 2000
const NOT_FOUND = 127
const GREETING_WITHIN_MS = 30_000

// The user's config holds for all else. Nothing of this machine is opened to the other, and nobody is there to be asked.
const OPTIONS = [
  'BatchMode=yes',
  'ClearAllForwardings=yes',
  'ForwardAgent=no',
  'ForwardX11=no',
  'RemoteCommand=none',
  'RequestTTY=no',
  'ConnectTimeout=10',
  'ServerAliveInterval=5',
  'ServerAliveCountMax=3',
]

export function sshArguments(destination: string, command: string): string[] {
  return [...OPTIONS.flatMap((option) => ['-o', option]), '--', destination, command]
}

export function sshProblem(destination: string, stderr: string): string {
  const said = oneLine(stderr.trim().split('\n').at(-1) ?? '') || 'The connection was closed'
  const line = /[.…]$/.test(said) ? said : `${said}.`
  return /Host key verification failed|Permission denied \(/.test(line)
    ? `${line} Make "ssh ${destination}" work in a terminal with no question asked, then try again.`
    : line
}

export class NotInstalled extends Error {}

export interface Link {
  stream: Duplex
  build: string
  /** Why it has closed. */
  problem(): string
}

/** Joins a stream to the core or the pty host of another machine. Destroying the stream ends its `ssh`. */
export function openLink(destination: string, to: 'core' | 'host', env: Environment): Promise<Link> {
  const ssh = spawn('ssh', sshArguments(destination, `"$HOME"/${REMOTE_APP}/link ${to}`), {
    env: { ...process.env, ...env },
  })
  let stderr = ''
  ssh.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-KEPT_ERROR_CHARACTERS)))
  const problem = (): string => sshProblem(destination, stderr)
  return new Promise((resolve, reject) => {
    let noise = ''
    // ssh's own limit ends with the login, and a start-up file or a jump host can hang after that.
    const deadline = setTimeout(() => {
      reject(new Error(`"ssh ${destination}" ran no command within ${GREETING_WITHIN_MS / 1000} seconds.`))
      ssh.kill()
    }, GREETING_WITHIN_MS).unref()
    // The other end says nothing more until it is spoken to.
    const awaitGreeting = (chunk: Buffer): void => {
      noise = (noise + chunk.toString()).slice(-MAX_NOISE)
      const build = new RegExp(`${GREETING}(\\w+)\n$`).exec(noise)?.[1]
      if (!build) return
      clearTimeout(deadline)
      ssh.stdout.off('data', awaitGreeting)
      // @ts-expect-error Node takes a pair of its own streams too, and the typings know only the web's.
      const stream = Duplex.from({ readable: ssh.stdout, writable: ssh.stdin })
      stream.on('error', () => {}).on('close', () => ssh.kill())
      ssh.on('close', () => stream.destroy())
      resolve({ stream, build, problem })
    }
    ssh.stdout.on('data', awaitGreeting)
    ssh.on('error', (cause) => reject(new Error(`OpenSSH could not be run: ${cause.message}`, { cause })))
    ssh.on('close', (status) => reject(new (status === NOT_FOUND ? NotInstalled : Error)(problem())))
  })
}

import { formatAge } from './text'

/** What `--host` takes for the machine that the user sits at. */
export const LOCAL = 'local'

export const MAX_UPLOAD_BYTES = 30_000_000

/** Another machine, and how the link to it stands. */
export interface RemoteView {
  name: string
  /** As `ssh` takes it. */
  destination: string
  /** `outdated`: it has no Muster that matches this one. `stopped`: `muster stop` was run there. */
  state: 'connecting' | 'connected' | 'unreachable' | 'outdated' | 'stopped'
  /** Why it is not connected, or else a fault that it reports. */
  problem: string | null
  /** When it was last heard from. Null while it is connected, or if it never was. */
  staleSince: string | null
  /** What `ssh` needs beyond the app's own environment. */
  sshEnv: Record<string, string>
}

/** What a machine has, as `host check` found it. */
export interface HostReport {
  name: string
  node: string
  system: string
  git: string
  programs: string[]
  muster: 'missing' | 'other' | 'matching'
}

/** An agent, project or terminal of another machine is `name@host`. No other name holds an "@". */
export function splitName(name: string): { own: string; host: string | null } {
  const [, own, host] = /^([^@/]+)@([^@/]+)$/.exec(name) ?? []
  return own && host ? { own, host: host.toLowerCase() } : { own: name, host: null }
}

export function onHost(name: string, host: string): string {
  return `${name}@${host}`
}

/** Null while it is connected. */
export function describeOutage({ name, state, staleSince }: RemoteView, now: number): string | null {
  if (state === 'connected') return null
  const age = staleSince && formatAge(staleSince, now)
  const shown = age ? ` (seen ${age === 'now' ? 'just now' : `${age} ago`})` : ''
  return `${name} ${state === 'outdated' ? 'needs an upgrade' : `is ${state}`}${shown}`
}

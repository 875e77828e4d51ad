import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { onTestFinished } from 'vitest'
import { outputOf, type Sandbox } from '../support/sandbox'

const UNSHARE = ['--user', '--map-root-user', '--mount']

/** Some systems let no ordinary user make one. */
export const hasNamespaces = spawnSync('unshare', [...UNSHARE, 'mount', '-t', 'tmpfs', 'none', '/mnt']).status === 0

/** From now on `muster` runs with mounts and limits of its own. The result runs a script beside it. */
export async function enterNamespace(sandbox: Sandbox) {
  const holder = spawn('unshare', [...UNSHARE, 'sh', '-c', 'echo; exec cat'])
  onTestFinished(() => void holder.kill())
  await once(holder.stdout, 'data')
  const enter = [`--target=${holder.pid}`, '--user', '--mount', '--preserve-credentials', '--wd=.']
  sandbox.cli = ['nsenter', ...enter, ...sandbox.cli]
  return async (script: string) => outputOf(await sandbox.run('nsenter', [...enter, 'sh', '-ec', script]))
}

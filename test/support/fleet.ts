import { constants, readdirSync, readFileSync } from 'node:fs'
import { open } from 'node:fs/promises'
import { expect } from 'vitest'
import type { AgentView, Receipt } from '../../src/shared/agent'
import type { Sandbox } from './sandbox'

/** A repository that is a trusted project, whose Claude Code agents ask before they change anything. */
export async function addShop(sandbox: Sandbox, options: Parameters<Sandbox['repo']>[1] = {}) {
  const repo = sandbox.repo('shop', options)
  await sandbox.json('project', 'add', repo, '--trust', '--permission-mode', 'manual')
  return repo
}

export async function spawnOne(sandbox: Sandbox, ...args: string[]) {
  return (await sandbox.json('spawn', 'shop', ...args))[0] as AgentView
}

/** An agent that runs a shell script, and then stays. */
export function spawnScript(sandbox: Sandbox, script = '', ...flags: string[]) {
  return spawnOne(sandbox, ...flags, '--', 'sh', '-c', `${script}\nexec sleep 600`)
}

export async function statusOf(sandbox: Sandbox, name = 'shop-1') {
  return (await sandbox.json('status', name))[0] as AgentView
}

export async function waitFor(sandbox: Sandbox, state: string, name = 'shop-1') {
  const agents = await sandbox.json('wait', name, '--state', state, '--timeout', '120').catch(async (cause: Error) => {
    throw new Error(`${cause.message}\n${await peek(sandbox, name)}`)
  })
  return agents[0] as AgentView
}

export async function peek(sandbox: Sandbox, name = 'shop-1') {
  const lines = (await sandbox.shortcut(['peek', name]))?.value as string[] | null | undefined
  return lines?.map((line) => `${line}\n`).join('') ?? (await sandbox.muster('peek', name)).stdout
}

export function expectOnScreen(sandbox: Sandbox, text: string, name = 'shop-1') {
  return expect.poll(() => peek(sandbox, name)).toContain(text)
}

export function procFile(pid: number | string, file: string) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8')
  } catch {
    return ''
  }
}

export function isRunning(pid: number | null) {
  return procFile(pid ?? 0, 'cmdline') !== ''
}

/** The processes of this sandbox's Muster home whose command line has the text. */
export function processesOf(sandbox: Sandbox, text = '') {
  return readdirSync('/proc')
    .filter((pid) => procFile(pid, 'environ').split('\0').includes(`MUSTER_HOME=${sandbox.musterHome}`))
    .filter((pid) => procFile(pid, 'cmdline').includes(text))
    .map(Number)
}

export async function crash(sandbox: Sandbox, entry: 'core' | 'pty-host') {
  const pids = processesOf(sandbox, `${entry}.cjs`)
  expect(pids).not.toEqual([])
  for (const pid of pids) {
    try {
      process.kill(pid, 'SIGKILL')
    } catch {
      // Of two cores that start at once, one ends by itself.
    }
  }
  await expect.poll(() => pids.some(isRunning)).toBe(false)
}

export function tell(sandbox: Sandbox, text: string, ...flags: string[]) {
  return sandbox.json<Receipt>('tell', 'shop-1', ...flags, '--', text)
}

/** Kills the program when the prompt has reached its terminal, and before it has read it. */
export async function losePrompt(sandbox: Sandbox, pid: number | null, text: string) {
  process.kill(pid ?? NaN, 'SIGSTOP')
  await expect.poll(() => procFile(pid ?? 0, 'status')).toContain('(stopped)')
  const terminal = await open(`/proc/${pid}/fd/0`, constants.O_RDONLY | constants.O_NOCTTY)
  const telling = tell(sandbox, text)
  for (let typed = ''; !typed.includes(text);) {
    const { buffer, bytesRead } = await terminal.read()
    if (bytesRead === 0) throw new Error('The terminal closed before the prompt was typed.')
    typed += Buffer.from(buffer.buffer, 0, bytesRead).toString()
  }
  await terminal.close()
  process.kill(pid ?? NaN, 'SIGKILL')
  return telling
}

/** What the scripted model has received, without the one space that may guard a prompt. */
export function promptsReceived(sandbox: Sandbox) {
  return sandbox.model.prompts.map(({ text }) => text.replace(/^[ \u2800]/, ''))
}

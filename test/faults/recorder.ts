import { readFileSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { globSync } from 'tinyglobby'
import { processesOf, procFile } from '../support/fleet'
import type { Sandbox } from '../support/sandbox'

/** Puts recorder.sh in the place of Claude Code. */
export function useRecorder(sandbox: Sandbox) {
  rmSync(join(sandbox.bin, 'claude'))
  symlinkSync(join(import.meta.dirname, 'recorder.sh'), join(sandbox.bin, 'claude'))
}

/** Every prompt that a recorder has received, up to its first quotation mark. */
export function promptsRecorded(sandbox: Sandbox) {
  return globSync('.claude/projects/*/*.jsonl', { cwd: sandbox.home, absolute: true }).flatMap((path) =>
    [...readFileSync(path, 'utf8').matchAll(/"content":"(.*?) *"/g)].map(([, text = '']) => text),
  )
}

export function agentOf(pid: number) {
  return /(?:^|\0)MUSTER_AGENT=([^\0]*)/.exec(procFile(pid, 'environ'))?.[1]
}

/** By agent: the process that keeps it at work on its task. */
export function turnsOf(sandbox: Sandbox) {
  return new Map(processesOf(sandbox, 'sleep\x00601').map((pid) => [agentOf(pid), pid]))
}

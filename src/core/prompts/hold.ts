import { basename } from 'node:path'
import type { Agent } from '../agents/agent'
import type { AgentRecord } from '../agents/record'
import type { Prompt } from './ledger'
import { digestOf, visibleText } from './text'

export interface Wording {
  text: string
  command?: boolean
  interrupt?: boolean
  from?: string
  reaction?: Prompt['reaction']
}

/** Logs a prompt for the courier, or changes the one with that id. */
export function hold(agent: Agent, id: string, wording: Wording): void {
  const { command = false, interrupt = false, from, reaction } = wording
  const text = visibleText(wording.text)
  agent.add({ kind: 'prompt', at: Date.now(), id, text, digest: digestOf(text), command, interrupt, from, reaction })
}

export function mark(agent: Agent, { id }: Prompt, stage: Exclude<Prompt['stage'], 'delivered'>, text = ''): void {
  agent.add({ kind: 'delivery', at: Date.now(), id, stage, text })
}

/** Over a limit, only the user's own words go through. */
export function waitsForBudget({ knowledge }: Agent, { from, reaction }: Prompt): boolean {
  return Boolean(knowledge.latest.limit?.over && (from ?? reaction))
}

/** A prompt would run there as a command, with no permission asked. */
export function isShell({ program, command }: Pick<AgentRecord, 'program' | 'command'>): boolean {
  const args = command?.slice(1) ?? []
  return /^(ba|da|z|k|fi|t?c)?sh$/.test(basename(program)) && args.every((arg) => arg.startsWith('-'))
}

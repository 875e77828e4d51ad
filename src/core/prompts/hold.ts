import type { Agent } from '../agents/agent'
import type { Prompt } from './ledger'
import { digestOf, visibleText } from './text'

export interface Wording {
  text: string
  command?: boolean
  interrupt?: boolean
  from?: string
}

/** Logs a prompt for the courier, or changes the one with that id. */
export function hold(agent: Agent, id: string, { text, command = false, interrupt = false, from }: Wording): void {
  const visible = visibleText(text)
  agent.add({ kind: 'prompt', at: Date.now(), id, text: visible, digest: digestOf(visible), command, interrupt, from })
}

export function mark(agent: Agent, { id }: Prompt, stage: Exclude<Prompt['stage'], 'delivered'>, text = ''): void {
  agent.add({ kind: 'delivery', at: Date.now(), id, stage, text })
}

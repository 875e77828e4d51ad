import { ATTENTION_KINDS, type Receipt } from '../../shared/agent'
import type { Reply } from '../../shared/core-protocol'
import { receiptLines } from '../../shared/rows'
import type { Sent } from './record'

/** Runs a command for one update from Telegram. If that update comes again, so does the request's id. */
export type Ask = <Value = unknown>(command: string, input: object) => Promise<Reply<Value>>

export function remarksOf({ notes, failure }: Reply): string[] {
  return [...notes, ...(failure ? [failure.message] : [])]
}

/** The commands check the dialog or the commit themselves, so a press that the board has outrun does nothing either. */
export async function press(all: Sent[], data: string, ask: Ask): Promise<{ text: string; failed: boolean }> {
  const [key, index] = data.split(' ')
  const sent = all.find((each) => each.key === key && !each.outcome)
  const button = sent?.buttons[Number(index)]
  if (!sent || !button) return { text: 'This is out of date, so the button did nothing.', failed: true }
  const agents = sent.agents.filter(({ stamp }) => sent.waiting.includes(stamp))
  const replies = await Promise.all(
    'merge' in button ? [ask('merge', button.merge)] : agents.map((agent) => answer(sent, agent, button.answer, ask)),
  )
  const failures = replies.flatMap(({ failure }) => failure?.message ?? [])
  if (failures.length > 0) return { text: failures.join('\n'), failed: true }
  sent.outcome = button.outcome
  return { text: button.outcome, failed: false }
}

function answer({ request }: Sent, { name, dialog }: Sent['agents'][number], words: string, ask: Ask): Promise<Reply> {
  return ask('answer', { agent: name, answer: words, dialog: dialog ?? '', request })
}

/** Words answer a question or a task. Otherwise they are a prompt, and so never settle a permission. */
export async function reply(sent: Sent, text: string, ask: Ask): Promise<string[]> {
  const { reason, task } = sent
  const lines = sent.agents.map(async (agent) => {
    if (task ?? reason === 'question') {
      const answered = await (task ? ask('task answer', { ...task, text }) : answer(sent, agent, text, ask))
      if (answered.failure) return remarksOf(answered)
      sent.outcome = 'Answered'
      return [`${agent.name}: answered`, ...answered.notes]
    }
    const told = await ask<Receipt>('tell', { agent: agent.name, text })
    if (reason && !ATTENTION_KINDS[reason].stays && !told.failure)
      await ask('seen', { agents: [agent.name], upTo: agent.upTo })
    return receiptOf(told)
  })
  return (await Promise.all(lines)).flat()
}

export function receiptOf(told: Reply<Receipt>): string[] {
  return [...(told.value && !told.failure ? [receiptLines(told.value)] : []), ...remarksOf(told)]
}

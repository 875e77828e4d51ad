import type { AgentView } from '../../shared/agent'
import type { Reply } from '../../shared/core-protocol'
import { call } from '../bridge'
import { promptOf, type Placed } from './comments'
import { changeNotes } from './notes'

const OUTCOMES = {
  delivered: 'has your comments.',
  queued: 'gets your comments when it is free.',
  unconfirmed: 'was sent your comments, but has not confirmed them. Look at its terminal.',
}

/** The comments are kept unless the core has taken them over. */
export async function sendComments(agent: AgentView, placed: Placed[]): Promise<Reply> {
  const reply = await call('tell', { agent: agent.name, text: promptOf(placed) })
  const delivery = reply.value?.delivery ?? 'failed'
  if (delivery === 'failed') {
    const message = `${reply.failure?.message ?? ''} Your comments are kept.`
    return { value: null, notes: reply.notes, failure: { kind: 'failed', message } }
  }
  changeNotes(agent, ({ comments }) => ({
    comments: comments.filter(
      ({ id, text }) => !placed.some(({ comment }) => comment.id === id && comment.text === text),
    ),
  }))
  return { ...reply, notes: [`${agent.name} ${OUTCOMES[delivery]}`, ...reply.notes] }
}

import { messageOf } from '../../shared/text'
import type { Agent } from '../agents/agent'
import type { Core } from '../core'
import { attach, moveTicket } from '../linear/tickets'

const RETRY_AFTER_MS = 60_000

const busyUntil = new WeakMap<Agent, number>()

/** Tells Linear what it has yet to hear of an agent's ticket. Each step is done once, and tried until it is. */
export async function syncTicket({ services: { linear }, config }: Core, agent: Agent): Promise<void> {
  const { latest, pulls, handled, notes, everStarted } = agent.knowledge
  const { linearId: id, title = '' } = latest.ticket ?? {}
  if (!id || !everStarted || performance.now() < (busyUntil.get(agent) ?? 0)) return
  const links = [...pulls.values()]
  const steps = new Map<string, () => Promise<void>>()
  for (const { url, number } of links)
    steps.set(`attach ${url}`, () => attach(linear, id, { url, title: `#${number} ${title}` }))
  if (config.current.projects[agent.record.project ?? '']?.moveTickets) {
    const isMerged = latest.landed !== undefined || links.some(({ state }) => state === 'merged')
    const to = isMerged && links.every(({ state }) => state !== 'open') ? 'completed' : 'started'
    steps.set(`move to ${to}`, () => moveTicket(linear, id, to))
  }
  const [cause, step] = [...steps].find(([name]) => !handled.has(name)) ?? []
  if (!cause || !step) return
  busyUntil.set(agent, performance.now() + RETRY_AFTER_MS)
  try {
    await step()
    busyUntil.delete(agent)
    agent.add({ kind: 'handled', at: Date.now(), causes: [cause] })
  } catch (error) {
    const text = `Its ticket could not be updated, and Muster will try again. ${messageOf(error).split('. ')[0]}`
    if (!notes.includes(text)) agent.note(text)
  }
}

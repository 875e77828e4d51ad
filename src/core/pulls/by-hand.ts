import type { Receipt } from '../../shared/agent'
import type { Agent } from '../agents/agent'
import type { Call } from '../commands/command'
import type { Core } from '../core'
import { isShell } from '../prompts/hold'
import { tell } from '../prompts/tell'
import { causesOf, versionOf, type Cause } from './causes'
import type { Tracked } from './pulls'
import { listenerOf } from './standing'
import { promptFor } from './wording'

/** The prompt is held, and its causes have fired, by the time that this returns. */
function send(core: Core, { pull }: Tracked, agent: Agent, cause: Cause, text: string, call: Call): Promise<Receipt> {
  const id = `${call.id}/${cause.ids[0]}`
  if (isShell(agent.record))
    return Promise.resolve({ agent: agent.name, id, delivery: 'failed', detail: 'it is a shell' })
  const reaction = { causes: cause.ids, pull: pull.id, head: pull.head, byHand: true }
  return tell(core, agent, { text, reaction }, { ...call, id })
}

/** Sends what is new, whatever the settings and the cap. For an agent that was named, what was sent before counts too. */
export async function reactByHand(core: Core, named: Agent[], call: Call): Promise<Promise<Receipt>[]> {
  const due = [...core.pulls.owners()].flatMap(([id, agent]) => {
    const tracked = core.pulls.tracked.get(id)
    if (!tracked || (named.length > 0 && !named.includes(agent))) return []
    if (tracked.isStale) {
      call.fail(`${tracked.pull.url} could not be read, so ${agent.name} was not told.`)
      return []
    }
    const { handled, prompts } = agent.knowledge
    const waiting = prompts.inStage('held', 'typing').flatMap(({ reaction }) => reaction?.causes ?? [])
    const find = (isNew: (cause: string) => boolean): Cause[] =>
      causesOf(tracked, listenerOf(core, agent), isNew).causes
    let causes = find((cause) => !handled.has(cause))
    if (causes.length === 0 && named.length > 0) causes = find((cause) => !waiting.includes(cause))
    if (causes.length === 0 && named.length > 0 && tracked.pull.status === 'BEHIND')
      causes = [{ kind: 'conflict', ids: [`behind ${id} ${tracked.pull.head}`] }]
    return causes.map((cause) => ({ tracked, agent, cause }))
  })
  const sending: Promise<Receipt>[] = []
  for (const { tracked, agent, cause } of due)
    sending.push(send(core, tracked, agent, cause, await promptFor(core, tracked, cause), call))
  return sending
}

/** The user's decision on comments that were held back. */
export async function forward(
  core: Core,
  tracked: Tracked,
  ids: string[],
  dismiss: boolean,
  call: Call,
): Promise<Receipt[]> {
  const agent = core.pulls.owners().get(tracked.pull.id)
  if (!agent) throw new Error(`${tracked.pull.url} has no agent.`)
  const { handled } = agent.knowledge
  const chosen = tracked.remarks.filter((remark) => ids.includes(versionOf(remark)))
  if (chosen.length < new Set(ids).size)
    throw new Error(`A comment on ${tracked.pull.url} has been edited or has gone. Look again; nothing was done.`)
  const remarks = chosen.filter(({ id }) => !handled.has(id))
  const cause = { kind: 'review' as const, ids: remarks.map(({ id }) => id), remarks }
  if (remarks.length === 0) return []
  if (!dismiss) return [await send(core, tracked, agent, cause, await promptFor(core, tracked, cause), call)]
  agent.add({ kind: 'handled', at: Date.now(), causes: cause.ids })
  return []
}

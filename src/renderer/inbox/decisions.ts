import { create } from 'zustand'
import { attentionKey, type Caller } from '../../shared/agent'
import type { Reply } from '../../shared/core-protocol'
import { inboxOf, type InboxEntry } from '../../shared/inbox'
import { callerName, callersOf } from '../../shared/teams'
import { report, store } from '../state/store'

// The board can trail a command's reply.
const TRAILS_MS = 3000

export type Member = InboxEntry['agents'][number]

interface Decisions {
  /** What has been decided, though the board may not show it yet. */
  sent: string[]
  /** Why a decision did not go through. */
  failures: Record<string, string>
}

const callerNamed = (name: string): Caller | undefined =>
  callersOf(store.getState().board).find((caller) => caller.name === name)

/** Names what an agent needs now, whatever keys are typed into its dialog. */
export function needOf(name: string, caller = callerNamed(name)): string {
  return [name, ...(caller?.attention.map(attentionKey) ?? [])].join()
}

export const useDecisions = create<Decisions>(() => ({ sent: [], failures: {} }))

export function undecided(): InboxEntry[] {
  const { agents, pulls, teams } = store.getState().board
  const { sent } = useDecisions.getState()
  return inboxOf(
    agents.filter((agent) => !sent.includes(needOf(agent.name, agent))),
    pulls,
    teams.filter((team) => !sent.includes(needOf(callerName(team)))),
  )
}

/** Takes an agent out of the inbox at once. If the command fails, it comes back with the cause. */
export async function decide(member: Member, command: (member: Member) => Promise<Reply>): Promise<void> {
  const need = needOf(member.name)
  const release = (): void => useDecisions.setState(({ sent }) => ({ sent: sent.filter((each) => each !== need) }))
  useDecisions.setState(({ sent, failures }) => ({ sent: [...sent, need], failures: { ...failures, [need]: '' } }))
  const reply = await command(member)
  const { failure } = reply
  if (!failure) return void setTimeout(release, TRAILS_MS)
  const now = needOf(member.name)
  const hasEntry = now !== member.name
  if (hasEntry) useDecisions.setState(({ failures }) => ({ failures: { ...failures, [now]: failure.message } }))
  if (!hasEntry || store.getState().view?.kind !== 'inbox') report(reply)
  release()
}

/** For an entry that is brought back just after it was snoozed. */
export function forget(name: string): void {
  useDecisions.setState(({ sent }) => ({ sent: sent.filter((need) => !need.startsWith(`${name},`)) }))
}

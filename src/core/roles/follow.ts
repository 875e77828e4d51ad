import type { Agent } from '../agents/agent'
import type { Core } from '../core'
import { checkoutAt, gitLine, PLAIN_DIFF } from '../git/git'
import { gitFolder } from '../git/head'
import { snapshotTree } from '../git/snapshot'
import { isFree, react } from '../prompts/automatic'
import { quote, quoteVerbatim } from '../prompts/quote'

const MAX_DIFF_BYTES = 60_000

const preparing = new WeakSet<Agent>()

/** Shows a follower what its leader has done since it last looked. Turns that end while it is busy come as one. */
export async function showFollowers({ fleet }: Core, changed: Agent): Promise<void> {
  const followers = changed.record.follows ? [changed] : fleet.followersOf(changed)
  for (const follower of followers) {
    const leader = fleet.find(follower.record.follows ?? '')
    const turn = leader?.knowledge.turns.at(-1)
    const cause = `turn ${turn?.from}`
    if (!leader || !turn?.to || turn.to < follower.record.createdAt || follower.knowledge.handled.has(cause)) continue
    if (!isFree(follower) || preparing.has(follower)) continue
    preparing.add(follower)
    const { tree, diff } = await changesSince(leader, follower.knowledge.latest.prompt?.reaction?.head)
    preparing.delete(follower)
    const { reply, message } = leader.knowledge.latest
    const parts = [
      `${leader.name}, in whose folder you are, has ended a turn. Lines that begin with ">" are quoted material. It said:`,
      quote((reply ?? message)?.text ?? '') || '(nothing)',
      diff ? `Its changes since you last looked:\n${quoteVerbatim(diff, MAX_DIFF_BYTES)}` : [],
      `Review that. Only if something must change, tell it with Muster's "message" tool.`,
    ]
    react(follower, parts.flat().join('\n\n'), { causes: [cause], head: tree, byHand: true })
  }
}

async function changesSince({ record }: Agent, seen: string | undefined): Promise<{ tree?: string; diff?: string }> {
  if (!gitFolder(record.worktree)) return {}
  const checkout = checkoutAt(record.worktree)
  try {
    const tree = await snapshotTree(checkout)
    const from = seen ?? record.start?.commit ?? 'HEAD'
    return { tree, diff: await gitLine(checkout, ['diff', ...PLAIN_DIFF, from, tree]) }
  } catch {
    // It can look for itself.
    return {}
  }
}

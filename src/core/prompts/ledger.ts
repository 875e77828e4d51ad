import type { Fact, FactOf } from '../attention/facts'

export interface Prompt {
  id: string
  text: string
  digest: string
  /** A slash command, typed as it is. */
  command: boolean
  interrupt: boolean
  /** The sender, unless it is the user. */
  from?: string
  reaction?: FactOf<'prompt'>['reaction']
  at: number
  /** `typed` is the end for what no record will confirm. `unconfirmed` should have been confirmed, and was not. */
  stage: 'held' | 'typing' | 'typed' | 'delivered' | 'unconfirmed' | 'failed' | 'withdrawn'
  stageAt: number
  /** The program has been launched again since it reached this stage. */
  isOfEarlierRun?: boolean
  /** Why it is unconfirmed, has failed, or is held again after it was pasted. */
  reason: string
  reply: string | null
}

/** Why Muster withdraws a reaction, which may then fire again. */
export const GONE = 'its cause has gone'

// Finished prompts are kept for callers that retry or wait for the reply.
const KEPT = 20

/** The prompts told to one agent, oldest first, and where each stands. */
export class Ledger {
  private readonly prompts = new Map<string, Prompt>()
  /** When a prompt was typed, or else taken, whose turn has not been seen to begin. */
  typedAt: number | null = null
  /** The one whose turn the program is in, or was in last. */
  current: Prompt | null = null

  get(id: string): Prompt | undefined {
    return this.prompts.get(id)
  }

  /** How many a sender has told since that time, with none from the user and no new task between them. */
  inARowFrom(sender: string | null, since: number): number {
    const all = [...this.prompts.values()]
    const breakAt = all.findLastIndex(({ from, reaction }) => !from && (!reaction || reaction.task !== undefined))
    return all.slice(breakAt + 1).filter(({ from, at }) => from === sender && at >= since).length
  }

  hasDigest(digest: string): boolean {
    return [...this.prompts.values()].some((prompt) => prompt.digest === digest)
  }

  inStage(...stages: Prompt['stage'][]): Prompt[] {
    const found: Prompt[] = []
    for (const prompt of this.prompts.values()) if (stages.includes(prompt.stage)) found.push(prompt)
    return found
  }

  /** For a clock that was set back. */
  moveBack(ms: number): void {
    this.typedAt &&= this.typedAt - ms
    for (const prompt of this.prompts.values())
      Object.assign(prompt, { at: prompt.at - ms, stageAt: prompt.stageAt - ms })
  }

  learn(fact: Fact): void {
    switch (fact.kind) {
      case 'prompt': {
        const { kind: _, ...prompt } = fact
        // An edit keeps its place in the queue.
        const at = this.prompts.get(fact.id)?.at ?? fact.at
        this.prompts.set(fact.id, { ...prompt, at, stage: 'held', stageAt: fact.at, reason: '', reply: null })
        for (const { id } of this.inStage('typed', 'delivered', 'failed', 'withdrawn').slice(0, -KEPT))
          this.prompts.delete(id)
        break
      }
      case 'delivery': {
        const prompt = this.prompts.get(fact.id)
        if (!prompt) break
        if (prompt.stage === 'typing' || fact.stage === 'typing')
          this.typedAt = fact.stage === 'typing' ? fact.at : null
        Object.assign(prompt, { stage: fact.stage, stageAt: fact.at, reason: fact.text, isOfEarlierRun: false })
        break
      }
      case 'received': {
        // One that met a dialog may have been in the box behind it, for the user to send.
        const written = this.inStage('held', 'typing', 'typed', 'unconfirmed').filter(
          ({ stage, reason }) => stage !== 'held' || reason,
        )
        const prompt = written.findLast(
          ({ digest, stage, stageAt, at }) => digest === fact.digest && fact.at >= (stage === 'typing' ? stageAt : at),
        )
        if (prompt) {
          prompt.stage = 'delivered'
          this.current = prompt
          // A program can take longer over a large paste than its turn is waited for.
          this.typedAt &&= Math.max(this.typedAt, fact.at)
        }
        break
      }
      case 'reply':
        if (this.current) this.current.reply = fact.text
        break
      case 'status':
        if (fact.state === 'working' || fact.state === 'blocked') this.typedAt = null
        break
      case 'turn':
        if (fact.phase !== 'started' && fact.at >= (this.typedAt ?? 0)) this.typedAt = null
        break
      case 'launching':
        for (const prompt of this.prompts.values()) prompt.isOfEarlierRun = true
        this.typedAt = null
        break
      default:
    }
  }
}

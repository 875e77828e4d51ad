// Plays scripts. Each wire format turns its requests into a `ModelRequest`, and the outputs into its response.
import { setTimeout as sleep } from 'node:timers/promises'
import { stepsIn, stepsOfReply, type Step } from './script'

export interface ModelRequest {
  purpose: 'turn' | 'title' | 'compaction'
  sessionId: string
  fromSubagent: boolean
  instructions: string
  /** A notice is the program's own message, such as a subagent's result. */
  history: ({ kind: 'prompt' | 'notice'; text: string } | { kind: 'reply' })[]
}

export type Output =
  | { kind: 'text'; pieces: AsyncIterable<string> | string[] }
  | (Omit<Extract<Step, { do: 'tool' }>, 'do'> & { kind: 'tool' })
  | { kind: 'error'; status: number; message: string }

type Gate = Record<'reached' | 'released', { promise: Promise<void>; resolve: () => void }>

export class Model {
  /** Each prompt of a user, once, in order of arrival. */
  readonly prompts: { sessionId: string; text: string }[] = []
  /** The latest that each conversation was given. */
  readonly instructions = new Map<string, string>()
  private readonly recorded = new Map<string, Set<string>>()
  private readonly registered = new Map<string, Step[]>()
  private readonly gates = new Map<string, Gate>()

  /** Gives a script to prompts that contain this plain text, and returns the text. */
  on(prompt: string, ...steps: Step[]): string {
    this.registered.set(prompt, steps)
    return prompt
  }

  /** Resolves once a reply has come to this `hold`. */
  held(gate = 'gate'): Promise<void> {
    return this.gate(gate).reached.promise
  }

  /** Opens the gate for good, also for replies that come to it later. */
  release(gate = 'gate'): void {
    this.gate(gate).released.resolve()
  }

  async *answer(request: ModelRequest, signal: AbortSignal): AsyncGenerator<Output> {
    const { purpose, history } = request
    const turnStart = history.findLastIndex(({ kind }) => kind !== 'reply')
    const opener = history[turnStart]
    const steps = opener?.kind === 'prompt' ? this.stepsFor(opener.text) : []

    if (purpose === 'title') {
      yield { kind: 'text', pieces: [steps.find((step) => step.do === 'title')?.text ?? 'Scripted conversation'] }
    } else if (purpose === 'compaction') {
      this.recorded.delete(request.sessionId)
      yield { kind: 'text', pieces: ['The conversation so far followed a script.'] }
    } else {
      if (!request.fromSubagent) this.record(request)
      yield* this.play(stepsOfReply(steps, history.length - 1 - turnStart), signal)
    }
  }

  private async *play(steps: Step[], signal: AbortSignal): AsyncGenerator<Output> {
    for (const step of steps) {
      if (step.do === 'say') {
        yield { kind: 'text', pieces: step.wordMs ? slowly(step.text, step.wordMs, signal) : [step.text] }
      } else if (step.do === 'tool') {
        yield { kind: 'tool', name: step.name, input: step.input }
      } else if (step.do === 'fail') {
        yield { kind: 'error', status: step.status, message: step.message }
        return
      } else if (step.do === 'hold') {
        this.gate(step.gate).reached.resolve()
        await this.gate(step.gate).released.promise
      }
    }
  }

  private stepsFor(prompt: string): Step[] {
    return stepsIn(prompt) ?? [...this.registered].findLast(([text]) => prompt.includes(text))?.[1] ?? []
  }

  /** Every request repeats the whole conversation, so a prompt is known by its place in it. */
  private record({ sessionId, history, instructions }: ModelRequest): void {
    this.instructions.set(sessionId, instructions)
    const recorded = this.recorded.get(sessionId) ?? new Set()
    this.recorded.set(sessionId, recorded)
    const prompts = history.flatMap((entry) => (entry.kind === 'prompt' ? [entry.text] : []))
    for (const [place, text] of prompts.entries()) {
      const key = `${place} ${text}`
      if (!recorded.has(key)) this.prompts.push({ sessionId, text })
      recorded.add(key)
    }
  }

  private gate(name: string): Gate {
    const gate = this.gates.get(name) ?? { reached: deferred(), released: deferred() }
    this.gates.set(name, gate)
    return gate
  }
}

async function* slowly(text: string, wordMs: number, signal: AbortSignal): AsyncGenerator<string> {
  for (const word of text.split(/(?<=\s)/)) {
    yield word
    await sleep(wordMs, undefined, { signal })
  }
}

function deferred(): Gate['reached'] {
  let resolve!: () => void
  const promise = new Promise<void>((settle) => (resolve = settle))
  return { promise, resolve }
}

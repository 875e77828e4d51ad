// What a test wants the model to do, apart from any API's wire format.
import { z } from 'zod'

const stepSchema = z.discriminatedUnion('do', [
  z.object({ do: z.literal('say'), text: z.string(), wordMs: z.number().optional() }),
  z.object({ do: z.literal('hold'), gate: z.string() }),
  z.object({ do: z.literal('tool'), name: z.string(), input: z.record(z.string(), z.unknown()) }),
  z.object({ do: z.literal('fail'), status: z.number(), message: z.string() }),
  z.object({ do: z.literal('title'), text: z.string() }),
])
export type Step = z.infer<typeof stepSchema>

/** A prompt that makes the model take these steps in order. */
export function script(...steps: Step[]): string {
  return `Follow <steps>${JSON.stringify(steps)}</steps>`
}

/** Null for a prompt that holds no script. */
export function stepsIn(prompt: string): Step[] | null {
  const json = /<steps>(.*)<\/steps>/s.exec(prompt)?.[1]
  return json ? z.array(stepSchema).parse(JSON.parse(json)) : null
}

export const say = (text: string): Step => ({ do: 'say', text })

/** Says the text one word at a time. */
export const stream = (text: string, wordMs = 100): Step => ({ do: 'say', text, wordMs })

/** Goes no further until the test calls `model.release(gate)`. */
export const hold = (gate = 'gate'): Step => ({ do: 'hold', gate })

/** An HTTP error that the program does not retry. Nothing may be said between it and the last tool call. */
export const fail = (status = 500, message = 'Scripted failure'): Step => ({ do: 'fail', status, message })

/** The conversation's title, wherever it stands in the script. */
export const title = (text: string): Step => ({ do: 'title', text })

export const tool = (name: string, input: Record<string, unknown> = {}): Step => ({ do: 'tool', name, input })

export const bash = (command: string, description?: string): Step => tool('Bash', { command, description })

/** A command for which every program asks first, also one that would otherwise try it in its sandbox. */
export const askToRun = (command: string): Step => tool('Bash', { command, dangerouslyDisableSandbox: true })

/** The path may be relative to the agent's folder. */
export const write = (path: string, content: string): Step => tool('Write', { file_path: path, content })

export const ask = (question: string, options: string[]): Step =>
  tool('AskUserQuestion', {
    questions: [
      {
        question,
        header: 'Question',
        multiSelect: false,
        options: options.map((label) => ({ label, description: '' })),
      },
    ],
  })

export const subagent = (description: string, ...steps: Step[]): Step =>
  tool('Agent', { description, subagent_type: 'general-purpose', prompt: script(...steps) })

export const mcp = (server: string, name: string, input: Record<string, unknown> = {}): Step =>
  tool(`mcp__${server}__${name}`, input)

/** The steps of a turn's nth reply. A reply ends with a tool call, since the model must then wait for its result. */
export function stepsOfReply(steps: Step[], reply: number): Step[] {
  let toolsBefore = 0
  const own = steps.filter((step) => (step.do === 'tool' ? toolsBefore++ : toolsBefore) === reply)
  return own.some((step) => step.do === 'say' || step.do === 'tool') ? own : [...own, say('Done.')]
}

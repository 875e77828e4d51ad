import { setImmediate as nextTurn } from 'node:timers/promises'
import { oneLine } from '../../shared/text'
import type { Call } from '../commands/command'
import type { LogEntry, Program } from '../programs/program'
import { visibleText } from '../prompts/text'
import { Tail } from '../system/tail'
import type { Agent } from './agent'

const MARKS: Record<LogEntry['kind'], string> = {
  prompt: '❯ ',
  reply: '● ',
  tool: '  → ',
  subagent: '  → ',
  result: '  ← ',
  event: '  · ',
}

/** The last entries of all the agent's conversations, each ready to print. */
export async function conversationLog(agent: Agent, last: number, full: boolean, call: Call): Promise<string[]> {
  const { program } = agent
  if (!program.readLog)
    throw new Error(
      `${agent.record.program} keeps no transcript that Muster can read. "muster peek ${agent.name}" shows its terminal.`,
    )
  await agent.refresh()
  const { entries, total } = await readConversation(program, [...agent.knowledge.transcripts], last)
  if (total > last) call.note(`These are the last ${last} of ${total} entries. "last" asks for more.`)
  return entries.map((entry, index) => format(entry, full, index === 0))
}

export async function readConversation(
  program: Program,
  transcripts: string[],
  last: number,
): Promise<{ entries: LogEntry[]; total: number }> {
  let entries: LogEntry[] = []
  let total = 0
  for (const path of transcripts) {
    for await (const found of entriesOf(program, path)) {
      total += found.length
      entries = [...entries, ...found].slice(-last)
    }
  }
  return { entries, total }
}

async function* entriesOf(program: Program, path: string): AsyncGenerator<LogEntry[]> {
  const tail = new Tail(path)
  for (let lines; (lines = tail.read()); await nextTurn()) yield lines.flatMap((line) => program.readLog?.(line) ?? [])
}

function format({ at, kind, text }: LogEntry, full: boolean, isFirst: boolean): string {
  const isSpoken = kind === 'prompt' || kind === 'reply'
  const body = full || isSpoken ? visibleText(text).trim() : oneLine(text, 160)
  const heading = kind === 'prompt' ? `${isFirst ? '' : '\n'}${at ? `${new Date(at).toLocaleString('sv')}\n` : ''}` : ''
  return heading + MARKS[kind] + body.replaceAll('\n', `\n${' '.repeat(MARKS[kind].length)}`)
}

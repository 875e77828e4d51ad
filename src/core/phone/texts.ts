import { byUrgency, type AgentView, type Receipt } from '../../shared/agent'
import type { Reply } from '../../shared/core-protocol'
import { groupPulls, PULL_GROUP_LABELS, type PullView } from '../../shared/pulls'
import { agentRow, pullRows, taskRow } from '../../shared/rows'
import type { TaskView } from '../../shared/teams'
import { oneLine } from '../../shared/text'
import { receiptOf, remarksOf, type Ask } from './decisions'
import { BODY_CHARACTERS, listPages, plain } from './pages'
import type { Page } from './record'

const PEEK_LINES = 40
const ISSUE = /^(#?\d+|[A-Z][A-Z\d]*-\d+|https:\S+)$/

export const HELP = `/status [agents]: the board
/peek <agent>: the end of its terminal
/tell <agent> <text>: send a prompt
/spawn <project> [prompt, or issues]: start agents
/tasks [project]: the teams' tasks
/prs: the PRs

A reply to a message goes to its agent. Other text goes to the orchestrator.`

export interface Response {
  pages: Page[]
  /** The agent that a reply to it goes to. */
  about?: string
}

/** A message that is not a reply. */
export async function respond(text: string, ask: Ask): Promise<Response> {
  const [, name, all = '', first = '', rest = ''] = /^\/(\w+)(?:@\w+)?(?:\s+((\S+)\s*(.*)))?$/s.exec(text) ?? []
  switch (name?.toLowerCase()) {
    case undefined: {
      const started = await ask<AgentView>('orchestrator', {})
      return started.value ? tell(started.value.name, text, ask) : { pages: listPages(remarksOf(started)) }
    }
    case 'status':
      return agents(await ask('status', { agents: wordsOf(all) }))
    case 'tasks':
      return list(await ask<TaskView[]>('tasks', { project: first || undefined }), 'No tasks.', (tasks) =>
        tasks.map((task) => line(taskRow(task))),
      )
    case 'prs':
      return list(await ask<PullView[]>('prs', {}), 'No PRs.', (pulls) =>
        groupPulls(pulls).flatMap(({ group, pulls: own }) => [
          `${PULL_GROUP_LABELS[group]}:`,
          ...own.map((pull) => [...pullRows(pull).map(line), pull.url].join('\n')),
        ]),
      )
    case 'peek':
      if (first) return peek(first, ask)
      break
    case 'tell':
      if (rest) return tell(first, rest, ask)
      break
    case 'spawn': {
      const issues = wordsOf(rest)
      const work = issues.every((word) => ISSUE.test(word)) ? { issues } : { prompt: rest }
      if (first) return agents(await ask('spawn', { project: first, ...work }))
    }
  }
  return { pages: [plain(HELP)] }
}

function wordsOf(text: string): string[] {
  return text.match(/\S+/g) ?? []
}

/** A phone is too narrow for columns. */
function line(cells: string[]): string {
  return cells
    .filter((cell) => cell && cell !== '-')
    .map((cell) => oneLine(cell))
    .join(' · ')
}

function list<Item>(reply: Reply<Item[]>, none: string, items: (all: Item[]) => string[]): Response {
  const found = reply.value?.length ? items(reply.value) : reply.failure ? [] : [none]
  return { pages: listPages([...remarksOf(reply), ...found]) }
}

function agents(reply: Reply<AgentView[]>): Response {
  const about = reply.value?.length === 1 ? reply.value[0]?.name : undefined
  return { ...list(reply, 'No agents.', (all) => all.toSorted(byUrgency).map((each) => line(agentRow(each)))), about }
}

async function tell(agent: string, text: string, ask: Ask): Promise<Response> {
  const told = await ask<Receipt>('tell', { agent, text })
  return { pages: listPages(receiptOf(told)), about: told.value?.agent }
}

async function peek(agent: string, ask: Ask): Promise<Response> {
  const seen = await ask<string[]>('peek', { agent, lines: PEEK_LINES })
  if (!seen.value) return { pages: listPages(remarksOf(seen)) }
  return { pages: [{ head: agent, body: seen.value.join('\n').slice(-BODY_CHARACTERS), isCode: true }], about: agent }
}

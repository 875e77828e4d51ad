import { byUrgency, describeAttention, type AgentView } from '../shared/agent'
import type { ProjectView } from '../shared/board'
import type { CommandSpec } from '../shared/core-protocol'
import { formatAge, oneLine } from '../shared/text'

export function print(text: string): void {
  // A reader such as `head` may leave early.
  if (text) process.stdout.on('error', () => {}).write(`${text}\n`)
}

/** Text from git and agents passes through here, so it must not reach the terminal as escape sequences. */
export function complain(text: string): void {
  process.stderr.write(`${text.replace(/[^\P{Cc}\n\t]/gu, ' ')}\n`)
}

export function render(prints: CommandSpec['prints'], value: unknown): string {
  const items: unknown[] = [value].flat()
  switch (prints) {
    case 'agents':
      return items.length > 0 ? table((items as AgentView[]).sort(byUrgency).map(agentRow)) : 'No agents.'
    case 'projects':
      return table((items as ProjectView[]).map(({ name, base, path }) => [name, base ?? '(in place)', path]))
    case 'text':
      return items.join('\n')
    case 'nothing':
      return ''
  }
}

function agentRow({
  name,
  state,
  branch,
  lastActivityAt,
  attention: [attention],
  step,
  summary,
  lastLine,
}: AgentView): string[] {
  const age = lastActivityAt ? formatAge(lastActivityAt, Date.now()) : '-'
  return [
    name,
    state,
    age,
    branch ?? '-',
    attention ? describeAttention(attention) : (summary ?? step ?? lastLine ?? ''),
  ]
}

function table(rows: string[][]): string {
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0))) ?? []
  return rows
    .map((row) =>
      row
        .map((cell, column) => oneLine(cell).padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n')
}

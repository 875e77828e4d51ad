import { byUrgency, describeSubagent, type AgentView, type Receipt } from '../shared/agent'
import type { ArchivedAgent, KilledAgent } from '../shared/archive'
import type { ProjectView } from '../shared/board'
import type { CommandSpec } from '../shared/core-protocol'
import type { CostReport } from '../shared/cost'
import type { Changes } from '../shared/diff'
import type { Finding } from '../shared/doctor'
import { PROOF_LABELS, type ConflictInFull, type Evidence, type Landing, type Usage } from '../shared/foresight'
import { DIGEST_PARTS, summarizeDigest, type Digest, type Hit } from '../shared/history'
import { headingOf, type InboxEntry } from '../shared/inbox'
import { describePhone, type PhoneView } from '../shared/phone'
import { groupPulls, PULL_GROUP_LABELS, type IssueView, type PullView } from '../shared/pulls'
import { describeOutage, type RemoteView } from '../shared/remote'
import { agentRow, entryBody, pullRows, receiptLines, taskRow } from '../shared/rows'
import type { Definition, TaskView } from '../shared/teams'
import { formatAge, formatBytes, formatUsd } from '../shared/text'
import type { TimelineEntry } from '../shared/timeline'
import { harmless } from './print'
import { table } from './table'

/** A command's value as text for a person. */
export async function render(prints: CommandSpec['prints'] | 'csv', value: unknown): Promise<string> {
  const items: unknown[] = [value].flat()
  switch (prints) {
    case 'agents':
      return items.length > 0 ? table((items as AgentView[]).sort(byUrgency).flatMap(agentRows)) : 'No agents.'
    case 'projects':
      return items.length > 0
        ? table((items as ProjectView[]).map(({ name, base, path }) => [name, base ?? '(no base)', path]))
        : 'No projects.'
    case 'hosts':
      return items.length > 0 ? table((items as RemoteView[]).map(hostRow)) : 'No other machines.'
    case 'phone':
      return harmless(
        (items as PhoneView[]).flatMap((phone) => [describePhone(phone), phone.problem ?? []].flat()).join('\n'),
      )
    case 'receipts':
      return harmless((items as Receipt[]).map(receiptLines).join('\n'))
    case 'killed':
      return items.length > 0 ? table((items as (KilledAgent | AgentView)[]).map(killedRow)) : 'Nothing was archived.'
    case 'archive':
      return items.length > 0 ? archiveTable(items as ArchivedAgent[]) : 'No archived agents.'
    case 'emptied':
      return items.length > 0 ? table((items as ArchivedAgent[]).map(emptiedRow)) : 'Nothing was emptied.'
    case 'findings':
      return harmless((items as Finding[]).map(findingLines).join('\n'))
    case 'pulls':
      return pullsBoard(items as PullView[])
    case 'changes':
      return items.length > 0 ? table((items as Changes[]).map(changesRow)) : 'No changes.'
    case 'inbox':
      return harmless((items as InboxEntry[]).map(entryLines).join('\n\n')) || 'Nothing needs you.'
    case 'issues':
      return items.length > 0 ? table((items as IssueView[]).map(issueRow)) : 'No open issues.'
    case 'timeline':
      return table(
        (items as TimelineEntry[]).map(({ at, kind, text }) => [
          at ? new Date(at).toLocaleString('sv') : '',
          kind,
          text,
        ]),
      )
    case 'digest':
      return digestLines(value as Digest)
    case 'hits':
      return table(
        (items as Hit[]).map(({ agent, archived, kind, excerpt }) => [
          archived ? `${agent} (archived)` : agent,
          kind,
          excerpt.join(''),
        ]),
      )
    case 'definitions':
      return table((items as Definition[]).map(definitionRow))
    case 'tasks':
      return items.length > 0 ? table((items as TaskView[]).map(taskRow)) : 'No tasks.'
    case 'conflicts':
      return harmless((items as ConflictInFull[]).map(conflictLines).join('\n\n')) || 'No conflicts.'
    case 'landings':
      return items.length > 0 ? table((items as Landing[]).map(landingRow)) : 'No work to land.'
    case 'checks':
      return (await checksTable(value as Checks)) || 'No checks.'
    case 'evidence':
      return harmless(evidenceLines(value as Evidence))
    case 'queue':
      return items.length > 0
        ? table((items as AgentView[]).map(({ name, step }) => [name, step ?? '']))
        : 'No agent is queued.'
    case 'usage':
      return items.length > 0 ? table((items as Usage[]).map(usageRow)) : 'No agent is running.'
    case 'cost':
      return (await import('./cost-table')).costTable(value as CostReport)
    case 'csv':
      return (await import('./cost-table')).costCsv(value as CostReport)
    case 'json':
      return JSON.stringify(value, null, 2)
    case 'fields':
      return harmless((items as object[]).map(fieldLines).join('\n\n'))
    case 'text':
      return harmless(items.join('\n'))
    case 'nothing':
      return ''
  }
}

async function digestLines(digest: Digest): Promise<string> {
  const rows = DIGEST_PARTS.flatMap((part) => digest[part].map(({ agent, text }) => [part, agent, text]))
  const heading = `Since ${new Date(digest.since).toLocaleString('sv')}: ${summarizeDigest(digest) || 'nothing new'}.`
  return `${heading}\n${await table(rows)}`.trim()
}

function conflictLines({ agents: [first, second], base, files, overlaps, hunks }: ConflictInFull): string {
  const head = `${first} ${files.length > 0 ? 'conflicts' : 'overlaps'} with ${second ?? base}`
  const body = files.map((file) =>
    `${file}\n${hunks.find((each) => each.file === file)?.text ?? ''}`.trim().replaceAll('\n', '\n  '),
  )
  return [head, ...body, ...overlaps.map((file) => `${file} (merges)`)].join('\n').replaceAll('\n', '\n  ')
}

/** A dry run gives agents that are still in the fleet. */
function killedRow(agent: KilledAgent | AgentView): string[] {
  return 'ref' in agent ? [agent.name, 'archived', agent.ref ?? agent.worktree] : [agent.name, 'would be archived']
}

function changesRow({ agent, files, additions, deletions }: Changes): string[] {
  return [agent, `${files} ${files === 1 ? 'file' : 'files'}`, `+${additions} −${deletions}`]
}

function landingRow({ agent, after }: Landing): string[] {
  return [agent, after.length > 0 ? `needs an update, after ${after.join(', ')}` : 'lands as it is']
}

function usageRow({ agent, bytes, cpuPercent }: Usage): string[] {
  return [agent, formatBytes(bytes), `${cpuPercent}%`]
}

type Checks = Record<'checks' | 'suggested', Record<string, string>>

function checksTable({ checks, suggested }: Checks): Promise<string> {
  const unused = Object.entries(suggested).filter(
    ([name, command]) => !(name in checks) && !Object.values(checks).includes(command),
  )
  return table([
    ...Object.entries(checks).map(([name, command]) => [name, 'in use', command]),
    ...unused.map(([name, command]) => [name, 'suggested', command]),
  ])
}

function evidenceLines({ state, tree, results, doubts }: Evidence): string {
  const lines = results.map(({ name, command, passed, failsOnBase, seconds, output }) =>
    `${passed ? 'ok    ' : 'FAILED'}  ${name}: ${command} (${seconds} s${failsOnBase ? ', as on the base' : ''})${passed ? '' : `\n${output}`}`.replaceAll(
      '\n',
      '\n        ',
    ),
  )
  const head = state ? `${PROOF_LABELS[state]}${tree ? ` (tree ${tree.slice(0, 7)})` : ''}` : 'Not checked.'
  return [head, ...lines, ...doubts.map((doubt) => `note    ${doubt}`)].join('\n')
}

function definitionRow({ name, source, description, problem, unapproved }: Definition): string[] {
  return [name, source, problem ?? (unapproved ? `Needs your approval: it ${unapproved}` : description)]
}

function fieldLines(item: object): string {
  return Object.entries(item)
    .map(([name, value]) => `${name}: ${[value].flat().join(', ').replaceAll('\n', '\n  ')}`)
    .join('\n')
}

/** Never cut to the terminal's width, since the user decides on it. */
function entryLines(entry: InboxEntry): string {
  const { id, agents, since } = entry
  const names = agents.map(({ name }) => name).join(', ')
  const head = `${id}  ${formatAge(since, Date.now())}  ${names}  ${headingOf(entry)}`
  return [head, entryBody(entry)].filter(Boolean).join('\n').replaceAll('\n', '\n    ')
}

function issueRow({ key, takenBy, title, labels }: IssueView): string[] {
  return [key, takenBy ?? '-', [title, ...labels].join(' · ')]
}

async function pullsBoard(pulls: PullView[]): Promise<string> {
  const sections = groupPulls(pulls).map(async ({ group, pulls: own }) => {
    const rows = own.flatMap(pullRows)
    return `${PULL_GROUP_LABELS[group]}\n${await table(rows)}`
  })
  return (await Promise.all(sections)).join('\n\n') || 'No PRs.'
}

function emptiedRow({ name, ref }: ArchivedAgent): string[] {
  return [name, 'emptied', ref ?? '']
}

async function archiveTable(agents: ArchivedAgent[]): Promise<string> {
  const rows = agents.map(({ name, archivedAt, bytes, ref, summary }) => [
    name,
    formatAge(archivedAt, Date.now()),
    formatBytes(bytes),
    ref ?? '-',
    summary ?? '',
  ])
  return `${await table(rows)}\n${formatBytes(agents.reduce((sum, { bytes }) => sum + bytes, 0))} in all`
}

function findingLines({ check, ok, detail, remedy }: Finding): string {
  return `${ok ? (remedy ? 'note ' : 'ok   ') : 'FAULT'}  ${check}: ${detail}${remedy ? `\n       ${remedy}` : ''}`
}

/** Subagents that have finished are left to `--json` and `cost`. */
function agentRows(agent: AgentView): string[][] {
  const subagents = agent.subagents
    .filter(({ state }) => state !== 'done')
    .map((each) => ['└', each.state, '', each.costUsd === null ? '' : formatUsd(each.costUsd), describeSubagent(each)])
  return [agentRow(agent), ...subagents]
}

function hostRow(remote: RemoteView): string[] {
  return [remote.name, remote.destination, describeOutage(remote, Date.now()) ?? 'connected', remote.problem ?? '']
}

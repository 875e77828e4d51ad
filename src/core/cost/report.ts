import { dayOf, lastDays, type Cost, type CostLine, type CostReport, type Grouping } from '../../shared/cost'
import { oneLine } from '../../shared/text'
import type { Agent } from '../agents/agent'
import type { Core } from '../core'
import { accountOf, type Account } from './accounts'
import { addTokens, NO_TOKENS, usdOf, type Prices, type Share } from './spending'

interface Part {
  account: Account
  share: Share
}

/** A row's identity, name and detail. Null leaves the part out. */
type Label = (part: Part) => [key: string, name: string, detail: string] | null

const plain = (name: string): ReturnType<Label> => [name, name, '']

const LABELS: Record<Exclude<Grouping, 'pr'>, Label> = {
  agent: ({ account: { name, createdAt, summary } }) => [`${name} ${createdAt}`, name, summary],
  subagent: ({ account: { name, subagents }, share: { subagent } }) =>
    subagent ? [`${name} ${subagent}`, name, subagents[subagent] ?? subagent] : null,
  task: ({ account: { project, team }, share: { task } }) =>
    task ? [`${project} ${team} ${task}`, task, `${team} in ${project}`] : null,
  project: ({ account }) => plain(account.project ?? '(orchestrator)'),
  day: ({ share }) => plain(share.day),
  model: ({ share }) => plain(share.model),
}

const rounded = (usd: number): number => Math.round(usd * 1e6) / 1e6

/** Of one in `among` equal parts. */
function sum(parts: Part[], prices: Prices, among = 1): Cost {
  let [known, isKnown, tokens] = [0, true, NO_TOKENS]
  for (const { share } of parts) {
    const usd = usdOf(share, prices)
    known += usd ?? 0
    isKnown &&= usd !== null
    tokens = addTokens(tokens, share.tokens)
  }
  const each = (part: keyof typeof tokens): number => Math.round(tokens[part] / among)
  return {
    usd: isKnown ? rounded(known / among) : null,
    knownUsd: rounded(known / among),
    tokens: {
      input: each('input'),
      output: each('output'),
      cacheRead: each('cacheRead'),
      cacheWrite: each('cacheWrite'),
    },
    isEstimate: parts.some(({ account }) => account.isEstimate),
  }
}

function linesOf(parts: Part[], label: Label, prices: Prices): CostLine[] {
  const groups = new Map<string, { name: string; detail: string; own: Part[] }>()
  for (const part of parts) {
    const [key, name = '', detail = ''] = label(part) ?? []
    if (key === undefined) continue
    if (!groups.has(key)) groups.set(key, { name, detail: oneLine(detail), own: [] })
    groups.get(key)?.own.push(part)
  }
  return [...groups.values()].map(({ own, ...line }) => ({ ...line, ...sum(own, prices) }))
}

/** The newest word on each account's allowance. A window that has been reset since says nothing. */
function quotasOf(agents: Agent[], now: number): CostReport['quotas'] {
  const reports = agents
    .flatMap(({ record, knowledge: { latest } }) => (latest.quota ? { ...record, ...latest.quota } : []))
    .sort((a, b) => a.at - b.at)
  return [...new Map(reports.map((each) => [`${each.program} ${each.configFolder}`, each])).values()].flatMap(
    ({ program, windows }) =>
      windows
        .filter(({ resetsAt }) => (resetsAt ?? Infinity) > now)
        .map((each) => ({ ...each, program, resetsAt: each.resetsAt ? new Date(each.resetsAt).toISOString() : null })),
  )
}

export function costReport(core: Core, query: { by: Grouping; project?: string; days?: number }): CostReport {
  const { prices, budgets } = core.config.current
  const now = Date.now()
  const [since = ''] = query.days ? lastDays(query.days, dayOf(now)) : []
  const accounts = [...core.accounts.closed, ...core.fleet.all.map(accountOf)].filter(
    ({ project }) => !query.project || project === query.project,
  )
  const partsOf = (account: Account): Part[] => account.shares.map((share) => ({ account, share }))
  const parts = accounts.flatMap(partsOf).filter(({ share }) => share.day >= since)
  const merges = accounts.flatMap((account) =>
    account.merges.filter(({ at }) => dayOf(at) >= since).map((merge) => ({ ...merge, account })),
  )
  const pullLine = ({ name, account }: (typeof merges)[number]): CostLine => ({
    name,
    detail: oneLine(`${account.name} ${account.summary}`),
    ...sum(partsOf(account), prices, account.merges.length),
    ...(account.shares.length === 0 && { usd: null }),
  })
  const total = sum(parts, prices)
  const count = new Set(merges.map(({ id }) => id)).size
  const days = linesOf(parts, LABELS.day, prices).sort((a, b) => a.name.localeCompare(b.name))
  const rows = query.by === 'pr' ? merges.map(pullLine) : linesOf(parts, LABELS[query.by], prices)
  return {
    by: query.by,
    rows: query.by === 'day' ? days : rows.sort((a, b) => b.knownUsd - a.knownUsd),
    total,
    today: dayOf(now),
    days,
    merged: {
      count,
      usd: count > 0 && total.usd ? rounded(total.usd / count) : null,
      knownUsd: count && rounded(total.knownUsd / count),
      targetUsd: budgets.perPull,
    },
    budgets: core.budgets
      .shared()
      .filter(({ project }) => !project || !query.project || project === query.project)
      .map(({ project, limit, spent }) => ({ name: project ?? 'Today', usd: limit, spentUsd: rounded(spent) })),
    quotas: quotasOf(core.fleet.all, now),
    unpriced: [...new Set(parts.filter(({ share }) => usdOf(share, prices) === null).map(({ share }) => share.model))],
  }
}

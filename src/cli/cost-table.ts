import {
  describeTarget,
  formatBudget,
  formatCost,
  formatTokens,
  GROUPING_LABELS,
  quotaName,
  TOKEN_LABELS,
  type CostLine,
  type CostReport,
} from '../shared/cost'
import { formatUsd, oneLine } from '../shared/text'

export function costTable(report: CostReport): string {
  const { by, rows, total } = report
  const cells = (line: CostLine): string[] => [
    oneLine(line.name),
    formatCost(line),
    ...TOKEN_LABELS.map(([part]) => formatTokens(line.tokens[part])),
    line.detail,
  ]
  const all = [
    [GROUPING_LABELS[by], 'Cost', ...TOKEN_LABELS.map(([, label]) => label), ''],
    ...rows.map(cells),
    cells({ ...total, name: 'All use', detail: '' }),
  ]
  const widths = all[0]?.map((_, column) => Math.max(...all.map((row) => row[column]?.length ?? 0))) ?? []
  const aligned = (cell: string, column: number): string =>
    cell[column > 0 && column < widths.length - 1 ? 'padStart' : 'padEnd'](widths[column] ?? 0)
  const lines = all.map((row) => row.map(aligned).join('  ').trimEnd().slice(0, process.stdout.columns))
  return [...lines, '', ...costRemarks(report)].join('\n').trimEnd()
}

function costRemarks({ total, merged, budgets, quotas }: CostReport): string[] {
  return [
    ...(merged.count > 0
      ? [
          `${formatCost({ ...merged, isEstimate: total.isEstimate })} per merged PR (${merged.count} merged), ${describeTarget(merged)}`,
        ]
      : []),
    ...budgets.map(({ name, usd, spentUsd }) => `${name}: ${formatUsd(spentUsd)} of ${formatBudget(usd)}`),
    ...quotas.map((quota) => {
      const resets = quota.resetsAt ? `, resets ${new Date(quota.resetsAt).toLocaleString('sv').slice(0, -3)}` : ''
      return `${quotaName(quota)}: ${Math.round(quota.usedPercent)}% used${resets}`
    }),
    ...(total.isEstimate ? ['~ is an estimate: what the API would charge for use that a subscription covers.'] : []),
  ]
}

/** A spreadsheet would run text that starts like a formula. */
function textCell(text: string): string {
  return `"${oneLine(text)
    .replace(/^[=+\-@＝＋－＠]/, "'$&")
    .replaceAll('"', '""')}"`
}

export function costCsv({ by, rows }: CostReport): string {
  const parts = TOKEN_LABELS.map(([part]) => part)
  const lines = rows.map(({ name, detail, usd, isEstimate, tokens }) => [
    textCell(name),
    textCell(detail),
    usd ?? '',
    isEstimate,
    ...parts.map((part) => tokens[part]),
  ])
  return [[by, 'detail', 'usd', 'isEstimate', ...parts], ...lines].map((line) => line.join(',')).join('\n')
}

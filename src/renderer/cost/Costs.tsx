import './cost.css'
import { useState, type ReactNode } from 'react'
import {
  describeTarget,
  formatBudget,
  formatCost,
  formatTokens,
  GROUPING_LABELS,
  GROUPINGS,
  lastDays,
  quotaName,
  TOKEN_LABELS,
  WARN_AT,
  type CostReport,
  type Grouping,
} from '../../shared/cost'
import { formatUsd, formatWeekdayTime } from '../../shared/text'
import { useStore } from '../state/store'
import { Outcome } from '../ui/Outcome'
import { useQuery } from '../ui/use-query'
import { ViewFrame } from '../ui/ViewFrame'
import { DayChart } from './DayChart'

const PERIODS = [7, 30, 90]
const MAX_ROWS = 200

export function Costs(): ReactNode {
  const [days, setDays] = useState(30)
  const [project, setProject] = useState(useStore((state) => state.ownProject) ?? '')
  const [by, setBy] = useState<Grouping>('agent')
  const projects = useStore((state) => state.board.projects)
  const version = useStore(({ board }) =>
    [board.revision, ...board.agents.map(({ costUsd, tokens, pr }) => [costUsd, tokens?.output, pr?.state])].join(),
  )
  const reply = useQuery('cost', { by, days, project: project || undefined }, version)
  const report = reply?.value
  const tools = (
    <>
      <select aria-label="Period" value={days} onChange={({ target }) => setDays(+target.value)}>
        {PERIODS.map((each) => (
          <option key={each} value={each}>
            Last {each} days
          </option>
        ))}
      </select>
      <select aria-label="Project" value={project} onChange={({ target }) => setProject(target.value)}>
        <option value="">All projects</option>
        {projects.map(({ name }) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </>
  )
  return (
    <ViewFrame title="Costs" tools={tools}>
      <div className="costs">
        {reply?.failure && <Outcome reply={reply} />}
        {report && (
          <>
            <Figures report={report} />
            <DayChart days={lastDays(days, report.today)} lines={report.days} />
            <div className="groupings" role="group" aria-label="One row for each">
              {GROUPINGS.map((each) => (
                <button key={each} aria-pressed={each === by} onClick={() => setBy(each)}>
                  {GROUPING_LABELS[each]}s
                </button>
              ))}
            </div>
            <Rows report={report} />
            {report.total.isEstimate && (
              <p className="faint">
                ~ marks an estimate: what the API would charge for use that a subscription covers.
              </p>
            )}
            {!reply.failure &&
              reply.notes.map((note) => (
                <p key={note} className="faint">
                  {note}
                </p>
              ))}
          </>
        )}
      </div>
    </ViewFrame>
  )
}

function Figures({ report }: { report: CostReport }): ReactNode {
  const { total, merged, budgets, quotas, days } = report
  const today = days.find(({ name }) => name === report.today)
  const tokens = TOKEN_LABELS.reduce((sum, [part]) => sum + total.tokens[part], 0)
  return (
    <>
      <dl className="figures">
        <Figure name="Spent" value={formatCost(total)}>
          {report.unpriced.length > 0 && 'Some use has no price'}
        </Figure>
        <Figure name="Today" value={formatCost(today ?? { usd: 0 })} />
        <Figure name="Tokens" value={formatTokens(tokens)}>
          {tokens > 0 && `${Math.floor((100 * total.tokens.cacheRead) / tokens)}% read from the cache`}
        </Figure>
        <Figure
          name="Per merged PR"
          value={merged.count > 0 ? formatCost({ ...merged, isEstimate: total.isEstimate }) : '–'}
        >
          <span className={merged.knownUsd > merged.targetUsd ? 'attention' : ''}>
            {merged.count > 0
              ? `${merged.count} merged, ${describeTarget(merged)}`
              : `None merged. The target is ${formatBudget(merged.targetUsd)}`}
          </span>
        </Figure>
      </dl>
      {budgets.length + quotas.length > 0 && (
        <div className="gauges">
          {budgets.map(({ name, usd, spentUsd }, index) => (
            <Gauge key={index} name={`${name}’s budget`} share={spentUsd / usd}>
              {formatUsd(spentUsd)} of {formatBudget(usd)}
            </Gauge>
          ))}
          {quotas.map((quota, index) => (
            <Gauge key={index} name={quotaName(quota)} share={quota.usedPercent / 100}>
              {quota.resetsAt && `Resets ${formatWeekdayTime(quota.resetsAt)}`}
            </Gauge>
          ))}
        </div>
      )}
    </>
  )
}

function Figure({ name, value, children }: { name: string; value: string; children?: ReactNode }): ReactNode {
  return (
    <div>
      <dt>{name}</dt>
      <dd className="figure">{value}</dd>
      <dd>{children}</dd>
    </div>
  )
}

function Gauge({ name, share, children }: { name: string; share: number; children: ReactNode }): ReactNode {
  return (
    <div data-warns={share >= WARN_AT}>
      <span className="cut">{name}</span>
      <b>{Math.floor(share * 100)}%</b>
      <meter aria-label={name} value={share} />
      <small>{children}</small>
    </div>
  )
}

function Rows({ report: { by, rows } }: { report: CostReport }): ReactNode {
  if (rows.length === 0)
    return <p className="faint">Nothing in this period. Choose a longer one, or another project.</p>
  const shown = (by === 'day' ? rows.toReversed() : rows).slice(0, MAX_ROWS)
  return (
    <table>
      {rows.length > MAX_ROWS && (
        <caption>
          The first {MAX_ROWS} of {rows.length}. “muster cost” lists them all.
        </caption>
      )}
      <thead>
        <tr>
          <th scope="col">{GROUPING_LABELS[by]}</th>
          {[...TOKEN_LABELS.map(([, label]) => label), 'Cost'].map((label) => (
            <th key={label} scope="col">
              {label}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {shown.map((row, index) => (
          <tr key={index}>
            <th scope="row" className="cut" title={row.detail}>
              <b>{row.name}</b> {row.detail}
            </th>
            {TOKEN_LABELS.map(([part]) => (
              <td key={part}>{formatTokens(row.tokens[part])}</td>
            ))}
            <td>{formatCost(row)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  )
}

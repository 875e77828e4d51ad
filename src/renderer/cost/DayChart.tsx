import { useState, type ReactNode } from 'react'
import { formatBudget, formatCost, type CostLine } from '../../shared/cost'

const DATES_SHOWN = 7

const dateOf = (day: string): string =>
  new Date(day).toLocaleDateString([], { month: 'short', day: 'numeric', timeZone: 'UTC' })

/** A round amount that the highest bar fits under. */
function ceilingOf(usd: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(usd, 0.02)))
  return Number((unit * ([2, 4, 6, 8].find((step) => step * unit >= usd) ?? 10)).toPrecision(1))
}

/** One bar for each day. Stripes mark a day that cost more than is known. */
export function DayChart({ days, lines }: { days: string[]; lines: CostLine[] }): ReactNode {
  const [pointed, setPointed] = useState<string | null>(null)
  const byDay = new Map(lines.map((line) => [line.name, line]))
  const top = ceilingOf(Math.max(0, ...lines.map(({ knownUsd }) => knownUsd)))
  const describe = (day: string): string => `${dateOf(day)}: ${formatCost(byDay.get(day) ?? { usd: 0 })}`
  const every = Math.ceil(days.length / DATES_SHOWN)
  return (
    <figure className="day-chart">
      <figcaption>
        <b>Cost per day</b>
        <span>
          {pointed
            ? describe(pointed)
            : lines.some(({ usd }) => usd === null) && <small>Striped: some use has no price</small>}
        </span>
      </figcaption>
      <div className="scale" aria-hidden>
        {[top, top / 2, 0].map((usd) => (
          <span key={usd}>{formatBudget(usd).replace('.00', '')}</span>
        ))}
      </div>
      <div
        className="bars"
        role="img"
        aria-label={
          days
            .filter((day) => byDay.has(day))
            .map(describe)
            .join(', ') || 'Nothing was spent'
        }
        onPointerLeave={() => setPointed(null)}
      >
        {days.map((day, index) => {
          const line = byDay.get(day)
          return (
            <div key={day} onPointerEnter={() => setPointed(day)}>
              {line && <i data-unknown={line.usd === null} style={{ height: `${(100 * line.knownUsd) / top}%` }} />}
              {(days.length - 1 - index) % every === 0 && (
                <span>{index === days.length - 1 ? 'Today' : dateOf(day)}</span>
              )}
            </div>
          )
        })}
      </div>
    </figure>
  )
}

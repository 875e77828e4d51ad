import './inbox.css'
import { Fragment, type ReactNode } from 'react'
import type { Request } from '../../shared/agent'

const SPELT_OUT = /(<U\+[\dA-F]{4,6}>)/
// Runs of lines with the same mark, so that a long diff is few elements.
const RUNS = /(?:^\+.*\n?)+|(?:^-.*\n?)+|(?:^[^+\n-].*\n?|^\n)+/gm
const TONES: Record<string, string> = { '+': 'added', '-': 'removed' }

/** Points out the invisible characters that have been spelt out. */
export function Marked({ text }: { text: string }): ReactNode {
  return text.split(SPELT_OUT).map((piece, index) => (index % 2 ? <mark key={index}>{piece}</mark> : piece))
}

/** The whole of a request: its other fields come first, since a long edit would hide them. */
export function RequestParts({ request: { tool, parts } }: { request: Request }): ReactNode {
  const main = parts.find(({ name }) => name === null)
  const fields = [{ name: 'tool', text: tool }, ...parts.filter((part) => part !== main)]
  return (
    <div className="request-parts" role="group" aria-label="Request" tabIndex={0}>
      <dl>
        {fields.map(({ name, text }, index) => (
          <Fragment key={index}>
            <dt>{name}</dt>
            <dd className="mono">
              <Marked text={text} />
            </dd>
          </Fragment>
        ))}
      </dl>
      {main && (
        <div className="mono">
          {(main.isDiff ? (main.text.match(RUNS) ?? []) : [main.text]).map((run, index) => (
            <span key={index} className={main.isDiff ? TONES[run.charAt(0)] : undefined}>
              <Marked text={run} />
            </span>
          ))}
        </div>
      )}
    </div>
  )
}

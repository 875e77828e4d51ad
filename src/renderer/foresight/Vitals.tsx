import { useEffect, type ReactNode } from 'react'
import { create } from 'zustand'
import type { AgentView } from '../../shared/agent'
import { formatBytes } from '../../shared/text'
import { call } from '../bridge'
import { ProofBadge } from './ProofBadge'

const EVERY_MS = 3000

// As text, so that only a card whose figures have changed is drawn again.
const useUsage = create(() => new Map<string, string>())

/** Measuring reads every agent's processes, so it goes on only while the caller is on screen. */
export function useMeasuring(): void {
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined
    let isShown = true
    const measure = async (): Promise<void> => {
      const usage = document.hidden ? null : (await call('top', {})).value
      if (!isShown) return
      const lines = usage?.map(
        ({ agent, bytes, cpuPercent }) => [agent, `${formatBytes(bytes)} · ${Math.round(cpuPercent)}% CPU`] as const,
      )
      if (lines) useUsage.setState(new Map(lines), true)
      timer = setTimeout(() => void measure(), EVERY_MS)
    }
    void measure()
    return () => {
      isShown = false
      clearTimeout(timer)
      useUsage.setState(new Map(), true)
    }
  }, [])
}

/** The last line of a card. */
export function Vitals({ agent: { name, proof, pid } }: { agent: AgentView }): ReactNode {
  const usage = useUsage((all) => all.get(name))
  return (
    <small className="card-line vitals">
      <ProofBadge proof={proof} />
      <span className="cut" title="With all that it has started">
        {pid !== null && usage}
      </span>
    </small>
  )
}

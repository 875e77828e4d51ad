import { useEffect, useState, type ReactNode } from 'react'
import { useStore } from 'zustand'
import { longWork, type Job } from './long-work'

/** Each kind of long work that is under way, with how long it has taken. */
export function Progress(): ReactNode {
  const { jobs } = useStore(longWork)
  return [...Map.groupBy(jobs, ({ doing }) => doing)].map(([doing, same]) => <Running key={doing} jobs={same} />)
}

function Running({ jobs: [first, ...others] }: { jobs: Job[] }): ReactNode {
  const [now, setNow] = useState(0)
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000)
    return () => clearInterval(timer)
  }, [])
  if (!first) return null
  const seconds = Math.round((now - first.since) / 1000)
  return (
    <span className="progress" role="progressbar" aria-label={first.doing}>
      {first.doing}…{others.length > 0 && ` ${others.length + 1} left`}
      {seconds > 0 && <span className="muted"> · {seconds} s</span>}
    </span>
  )
}

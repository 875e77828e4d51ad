import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { DIGEST_PARTS, summarizeDigest } from '../../shared/history'
import { goTo, openDialog } from '../state/store'
import { Age } from '../ui/Age'
import { IconButton } from '../ui/IconButton'
import { useAbsence } from './absence'

const TITLES = { merged: 'Merged', finished: 'Finished', stuck: 'Stuck' }

export function SinceYouLeft(): ReactNode {
  const digest = useAbsence((state) => state.digest)
  if (!digest || !summarizeDigest(digest)) return null
  return (
    <section className="digest" aria-label="Since you left">
      <h3>
        Since you left{' '}
        <span className="faint grow">
          <Age since={digest.since} /> ago
        </span>
        <IconButton icon={X} label="Dismiss the summary" onClick={() => useAbsence.setState({ digest: null })} />
      </h3>
      {DIGEST_PARTS.map((part) => (
        <div key={part}>
          <h4>
            {TITLES[part]} <span className="faint">{digest[part].length}</span>
          </h4>
          {digest[part].map(({ agent, archived, text }) => (
            <button
              key={agent}
              className="cut link"
              title={text}
              onClick={() => (archived ? openDialog({ kind: 'log', name: agent }) : goTo(agent))}
            >
              <b>{agent}</b> <span className="muted">{text}</span>
            </button>
          ))}
        </div>
      ))}
    </section>
  )
}

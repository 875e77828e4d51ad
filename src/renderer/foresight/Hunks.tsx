import './foresight.css'
import type { ReactNode } from 'react'
import type { ConflictInFull } from '../../shared/foresight'
import { oneLine } from '../../shared/text'
import { useQuery } from '../ui/use-query'

const MARKER = /^((?:<{7}|={7}|>{7}|\|{7})(?: .*)?|Line \d+:)$/m

/** Each file of a conflict, with its two sides. Of very many files, the later ones are only named. */
export function Hunks({ files, hunks }: ConflictInFull): ReactNode {
  return files.map((file) => {
    const parts = hunks.find((hunk) => hunk.file === file)?.text.split(MARKER)
    return (
      <div key={file}>
        <p className="mono">{oneLine(file)}</p>
        {parts && (
          <pre className="excerpt mono">
            {parts.map((part, place) => (
              <span key={place} className={place % 2 ? 'muted' : undefined}>
                {part}
              </span>
            ))}
          </pre>
        )}
      </div>
    )
  })
}

export function HunksOf({ agent }: { agent: string }): ReactNode {
  return useQuery('conflicts', { agents: [agent] })?.value?.map((pair) => <Hunks key={pair.agents.join()} {...pair} />)
}

import type { ReactNode } from 'react'
import { formatAge } from '../../shared/text'
import { useStore } from '../state/store'

export function Age({ since }: { since: string }): ReactNode {
  const age = useStore((state) => formatAge(since, state.now))
  return <time dateTime={since}>{age}</time>
}

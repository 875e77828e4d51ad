import type { ReactNode } from 'react'
import { formatAge } from '../../shared/text'
import { useStore } from '../state/store'

export function Checked({ at }: { at: string }): ReactNode {
  const age = useStore((state) => formatAge(at, state.now))
  return <time dateTime={at}>Checked {age === 'now' ? 'just now' : `${age} ago`}</time>
}

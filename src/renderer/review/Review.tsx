import type { ReactNode } from 'react'
import { ViewFrame } from '../ui/ViewFrame'

export function Review({ agent }: { agent: string }): ReactNode {
  return <ViewFrame title={`Changes of ${agent}`}>{null}</ViewFrame>
}

import type { ReactNode } from 'react'
import { ViewFrame } from '../ui/ViewFrame'

export function Inbox(): ReactNode {
  return <ViewFrame title="Inbox">{null}</ViewFrame>
}

import type { ReactNode } from 'react'
import { ViewFrame } from '../ui/ViewFrame'

export function Overview(): ReactNode {
  return <ViewFrame title="Overview">{null}</ViewFrame>
}

import { lazy, Suspense, type ReactNode } from 'react'
import { Costs } from './cost/Costs'
import { Radar } from './foresight/Radar'
import { Inbox } from './inbox/Inbox'
import { Overview } from './overview/Overview'
import type { View } from './state/store'
import { Teams } from './teams/Teams'

// Its syntax colouring is larger than the rest of the page.
const Review = lazy(async () => ({ default: (await import('./review/Review')).Review }))

/** What stands in place of the terminals. */
export function CurrentView({ view }: { view: View }): ReactNode {
  switch (view.kind) {
    case 'inbox':
      return <Inbox key={view.of} of={view.of} />
    case 'overview':
      return <Overview />
    case 'teams':
      return <Teams />
    case 'costs':
      return <Costs />
    case 'radar':
      return <Radar />
    case 'review':
      return (
        <Suspense>
          <Review key={view.agent} agent={view.agent} />
        </Suspense>
      )
  }
}

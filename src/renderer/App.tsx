import type { ReactNode } from 'react'
import { CurrentDialog } from './CurrentDialog'
import { CurrentView } from './CurrentView'
import { Grid } from './panes/Grid'
import { TabBar } from './panes/TabBar'
import { PullPanel } from './pulls/PullPanel'
import { Sidebar } from './sidebar/Sidebar'
import { showsPulls, useStore } from './state/store'
import { StatusBar } from './status/StatusBar'
import { Notice } from './status/Notice'
import { Welcome } from './welcome/Welcome'

// Turning 200 arcs takes all of the page's time, and typing would wait behind it.
const MAX_TURNING = 24

export function App(): ReactNode {
  const loaded = useStore((state) => state.loaded)
  const sidebarOpen = useStore((state) => state.layout.sidebarOpen)
  // A view needs the room, and the panel's foot is about a pane that it hides.
  const pullsOpen = useStore((state) => showsPulls(state) && !state.view)
  const hasPanes = useStore((state) => state.panes.length > 0)
  const view = useStore((state) => state.view)
  const turns = useStore(({ board }) => board.agents.filter(({ state }) => state === 'working').length <= MAX_TURNING)
  if (!loaded) return null
  return (
    <div className="app" data-still={turns ? undefined : true}>
      <div className="columns">
        {sidebarOpen && <Sidebar />}
        <main className="stage">
          <TabBar />
          {view ? <CurrentView view={view} /> : hasPanes ? <Grid /> : <Welcome />}
          <Notice />
        </main>
        {pullsOpen && <PullPanel />}
      </div>
      <StatusBar />
      <CurrentDialog />
    </div>
  )
}

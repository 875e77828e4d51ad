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

export function App(): ReactNode {
  const loaded = useStore((state) => state.loaded)
  const sidebarOpen = useStore((state) => state.layout.sidebarOpen)
  // A view needs the room, and the panel's foot is about a pane that it hides.
  const pullsOpen = useStore((state) => showsPulls(state) && !state.view)
  const hasPanes = useStore((state) => state.panes.length > 0)
  const view = useStore((state) => state.view)
  if (!loaded) return null
  return (
    <div className="app">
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

import type { ReactNode } from 'react'
import { SpawnDialog } from './agents/SpawnDialog'
import { EmptyStage } from './panes/EmptyStage'
import { Grid } from './panes/Grid'
import { TabBar } from './panes/TabBar'
import { ApproveDialog } from './projects/ApproveDialog'
import { ProjectDialog } from './projects/ProjectDialog'
import { Sidebar } from './sidebar/Sidebar'
import { useStore } from './state/store'
import { StatusBar } from './status/StatusBar'
import { Notice } from './status/Notice'

const DIALOGS = { spawn: SpawnDialog, project: ProjectDialog, approve: ApproveDialog }

export function App(): ReactNode {
  const loaded = useStore((state) => state.loaded)
  const sidebarOpen = useStore((state) => state.layout.sidebarOpen)
  const hasPanes = useStore((state) => state.panes.length > 0)
  if (!loaded) return null
  return (
    <div className="app">
      <div className="columns">
        {sidebarOpen && <Sidebar />}
        <main className="stage">
          <TabBar />
          {hasPanes ? <Grid /> : <EmptyStage />}
          <Notice />
        </main>
      </div>
      <StatusBar />
      <CurrentDialog />
    </div>
  )
}

function CurrentDialog(): ReactNode {
  const dialog = useStore((state) => state.dialog)
  const project = useStore((state) => state.board.projects.find(({ name }) => name === state.dialog?.project))
  if (!dialog || !project) return null
  const Dialog = DIALOGS[dialog.kind]
  return <Dialog project={project} />
}

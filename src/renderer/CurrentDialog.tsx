import type { ReactNode } from 'react'
import { AdoptDialog } from './agents/AdoptDialog'
import { LogDialog } from './agents/LogDialog'
import { SpawnDialog } from './agents/SpawnDialog'
import { ArchiveDialog } from './archive/ArchiveDialog'
import { DoctorDialog } from './doctor/DoctorDialog'
import { HostsDialog } from './hosts/HostsDialog'
import { IssuesDialog } from './issues/IssuesDialog'
import { OrchestratorDialog } from './orchestrator/OrchestratorDialog'
import { CommandDialog } from './palette/CommandDialog'
import { Palette } from './palette/Palette'
import { SearchDialog } from './palette/SearchDialog'
import { ApproveDialog } from './projects/ApproveDialog'
import { ProjectDialog } from './projects/ProjectDialog'
import { AnswerDialog } from './prompts/AnswerDialog'
import { HeldDialog } from './prompts/HeldDialog'
import { TellDialog } from './prompts/TellDialog'
import { TemplatesDialog } from './prompts/TemplatesDialog'
import { CleanupDialog } from './pulls/CleanupDialog'
import { CommentsDialog } from './pulls/CommentsDialog'
import { ConnectDialog } from './pulls/ConnectDialog'
import { CreatePullDialog } from './pulls/CreatePullDialog'
import { LandDialog } from './pulls/LandDialog'
import { MergeDialog } from './pulls/MergeDialog'
import { InstructionsDialog } from './roles/InstructionsDialog'
import { LibraryDialog } from './roles/LibraryDialog'
import { SettingsDialog } from './settings/SettingsDialog'
import { useAgent, useStore } from './state/store'
import { AddTaskDialog, StartTeamDialog } from './teams/StartDialogs'
import { TaskDialog } from './teams/TaskDialog'

const ABOUT_PROJECT = {
  spawn: SpawnDialog,
  adopt: AdoptDialog,
  project: ProjectDialog,
  approve: ApproveDialog,
  issues: IssuesDialog,
  startTeam: StartTeamDialog,
}
const ABOUT_AGENT = {
  held: HeldDialog,
  answer: AnswerDialog,
  createPull: CreatePullDialog,
  land: LandDialog,
  instructions: InstructionsDialog,
}
const ABOUT_FLEET = {
  palette: Palette,
  search: SearchDialog,
  command: CommandDialog,
  settings: SettingsDialog,
  library: LibraryDialog,
  archive: ArchiveDialog,
  doctor: DoctorDialog,
  hosts: HostsDialog,
  orchestrator: OrchestratorDialog,
  cleanup: CleanupDialog,
  templates: TemplatesDialog,
}

export function CurrentDialog(): ReactNode {
  const dialog = useStore((state) => state.dialog)
  if (!dialog) return null
  if (dialog.kind === 'addTask') return <AddTaskDialog {...dialog} />
  if (dialog.kind === 'task') return <TaskDialog {...dialog} />
  if ('project' in dialog) return <AboutProject {...dialog} />
  if ('agent' in dialog) return <AboutAgent key={dialog.agent} {...dialog} />
  if ('named' in dialog) return <TellDialog key={dialog.named.join()} {...dialog} />
  if ('service' in dialog) return <ConnectDialog {...dialog} />
  if ('pull' in dialog) return dialog.kind === 'merge' ? <MergeDialog {...dialog} /> : <CommentsDialog {...dialog} />
  if ('name' in dialog) return <LogDialog key={dialog.name} {...dialog} />
  const Dialog = ABOUT_FLEET[dialog.kind]
  return <Dialog typed={'typed' in dialog ? dialog.typed : undefined} />
}

function AboutProject(dialog: { kind: keyof typeof ABOUT_PROJECT; project: string }): ReactNode {
  const project = useStore(({ board }) => board.projects.find(({ name }) => name === dialog.project))
  const Dialog = ABOUT_PROJECT[dialog.kind]
  return project && <Dialog project={project} />
}

function AboutAgent(dialog: { kind: keyof typeof ABOUT_AGENT; agent: string }): ReactNode {
  const agent = useAgent(dialog.agent)
  const Dialog = ABOUT_AGENT[dialog.kind]
  return agent && <Dialog agent={agent} />
}

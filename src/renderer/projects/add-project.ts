import { bridge, call } from '../bridge'
import { openDialog, report } from '../state/store'

export async function pickProject(): Promise<void> {
  const path = await bridge.pickFolder('Add a project')
  if (path) await addProject(path)
}

/** Adds the folder, then shows what was detected, with the questions that are asked once. */
export async function addProject(path: string): Promise<void> {
  const project = report(await call('project add', { path }))
  if (project) openDialog({ kind: 'project', project: project.name })
}

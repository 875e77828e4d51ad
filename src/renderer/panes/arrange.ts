import { bridge } from '../bridge'
import { inOrder, type Pane } from '../state/panes'
import { arrange, goTo, isHere, selectedPane, store } from '../state/store'

export function showProjectGrid(project: string): void {
  const state = store.getState()
  if (!isHere(state, project)) return goToProject(project)
  const pane = [selectedPane(state), ...state.panes].find((each) => each?.agent.project === project)
  if (!pane) return
  arrange({ gridProject: project, zoomed: false })
  goTo(pane.terminal)
}

/** That of this agent's team. */
export function showTeamGrid(name: string): void {
  const state = store.getState()
  const { project, team } = state.board.agents.find((agent) => agent.name === name) ?? {}
  if (project && team && isHere(state, project)) arrange({ gridProject: `${project}/${team.name}`, zoomed: false })
  goTo(name)
}

function goToProject(project: string): void {
  const agent = store.getState().board.agents.find((each) => each.project === project)
  if (agent) goTo(agent.name)
}

export function moveProjectToWindow(project: string): void {
  bridge.openProject(project)
}

export function moveTab(pane: Pane, step: 1 | -1): void {
  placeTab(pane.terminal, Math.max(0, store.getState().panes.indexOf(pane) + step))
}

/** `place` is the index that the tab then has. */
export function placeTab(terminal: string, place: number): void {
  store.setState(({ panes, layout }) => {
    const others = panes.map((pane) => pane.terminal).filter((each) => each !== terminal)
    const order = others.toSpliced(place, 0, terminal)
    return { panes: inOrder(panes, order), layout: { ...layout, order } }
  })
}

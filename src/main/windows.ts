import { agentOfTerminal, type Board, type BoardUpdate } from '../shared/board'
import { AppWindow, type WindowServices } from './app-window'
import { boundsBeside } from './native-window'

type Services = Omit<WindowServices, 'goTo' | 'openProject' | 'away'>

/** The main window and those of single projects. Each terminal belongs to exactly one. */
export class Windows {
  readonly main: AppWindow
  private readonly ofProject = new Map<string, AppWindow>()
  private readonly services: WindowServices

  constructor(services: Services) {
    this.services = {
      ...services,
      goTo: (terminal) => this.goTo(terminal),
      openProject: (project) => this.openProject(project),
      away: () => [...this.ofProject.keys()],
    }
    this.main = new AppWindow(null, this.services)
    for (const project of Object.keys(services.preferences.values.windows)) this.open(project)
  }

  get all(): AppWindow[] {
    return [this.main, ...this.ofProject.values()]
  }

  /** Where an action from outside the windows goes. */
  get front(): AppWindow {
    return this.all.find(({ native }) => native.isFocused()) ?? this.main
  }

  /** The terminal that the user is looking at. */
  get watched(): string | null {
    return this.all.find(({ watched }) => watched)?.watched ?? null
  }

  goTo(terminal: string, how: 'goTo' | 'team' = 'goTo'): void {
    const board = this.services.board()
    const project = board && agentOfTerminal(board, terminal)?.project
    ;(this.ofProject.get(project ?? '') ?? this.main).goTo(terminal, how)
  }

  showBoard({ projects }: Board, update: BoardUpdate): void {
    for (const window of this.all) window.showBoard(update)
    for (const [project, { native }] of this.ofProject) {
      if (!projects.some(({ name }) => name === project)) native.close()
    }
  }

  private openProject(project: string): void {
    const { preferences, board } = this.services
    if (!board()?.projects.some(({ name }) => name === project)) return
    if (!this.ofProject.has(project)) {
      const { layout } = preferences.of(null)
      preferences.setWindow(project, {
        bounds: boundsBeside(this.main.native),
        layout: { ...layout, grid: 'all', gridProject: null, zoomed: false, sidebarOpen: false, pullsOpen: false },
      })
      this.open(project)
    }
    this.ofProject.get(project)?.raise()
  }

  private open(project: string): void {
    const window = new AppWindow(project, this.services)
    const tellMain = (): void => this.main.send('away', this.services.away())
    this.ofProject.set(project, window)
    tellMain()
    window.native.on('closed', () => {
      this.ofProject.delete(project)
      tellMain()
    })
  }
}

import type { Action } from './actions'
import type { BoardUpdate } from './board'
import type { Reply } from './core-protocol'
import type { Frame, ViewerApi } from './host-protocol'

export const GRID_SIZES = [1, 2, 4, 6, 9, 'all'] as const
export type GridSize = (typeof GRID_SIZES)[number]

export const MENUS = ['app', 'agent', 'terminal'] as const
export type MenuName = (typeof MENUS)[number]

/** How the user arranged a window. It comes back at the next start. */
export interface Layout {
  /** A terminal's id. */
  selected: string | null
  grid: GridSize
  /** While the selected pane is of this project, or project/team, the grid shows all of its panes and no others. */
  gridProject: string | null
  /** Terminals in the order of their tabs, once the user has moved one. */
  order: string[]
  /** The shares of a grid's columns or rows, by its shape. */
  splits: Record<string, number[]>
  zoomed: boolean
  sidebarOpen: boolean
  sidebarWidth: number
  /** Null shows them as soon as a project is on GitHub. */
  pullsOpen: boolean | null
  pullsWidth: number
  collapsedProjects: string[]
}

export const DEFAULT_LAYOUT: Layout = {
  selected: null,
  grid: 1,
  gridProject: null,
  order: [],
  splits: {},
  zoomed: false,
  sidebarOpen: true,
  sidebarWidth: 296,
  pullsOpen: null,
  pullsWidth: 340,
  collapsedProjects: [],
}

/** The colour behind terminals. The native window has it too, so that nothing flashes before the page paints. */
export const BACKGROUND = { light: '#ffffff', dark: '#141518' }

/** The images that can be pasted. */
export const IMAGE_TYPE = /^image\/(png|jpeg|gif|webp)$/

/** What the page asks the main process, and waits for. */
export interface PageRequests {
  call(command: string, input: unknown): Promise<Reply>
  pickFolder(title: string): Promise<string | null>
  /** Puts a pasted image in a file, and gives its path. */
  saveImage(bytes: Uint8Array, type: string): Promise<string>
}

/** What the page tells the main process. */
export interface PageMessages extends ViewerApi {
  /** The page listens now. */
  ready(): void
  saveLayout(layout: Layout): void
  /** The terminal in front of the user, as long as the window has the focus. */
  showing(terminal: string | null): void
  openLink(url: string): void
  copy(text: string): void
  /** Sends a `paste` event to the focused element. The page has no other way to read the clipboard. */
  paste(): void
  showMenu(menu: MenuName): void
  /** For a terminal that another window has. */
  goTo(terminal: string): void
  /** Gives the project a window of its own, or raises the one that it has. */
  openProject(project: string): void
}

/** What the main process tells the page. */
export interface PageEvents {
  layout(layout: Layout): void
  /** The projects that have windows of their own. */
  away(projects: string[]): void
  board(update: BoardUpdate): void
  frame(frame: Frame): void
  /** The link to the pty host is new, and knows of no watch, size or colour. */
  hostConnected(): void
  goTo(terminal: string): void
  /** A team has started, of which this is an agent. */
  team(agent: string): void
  note(text: string): void
  action(action: Action): void
}

/** `window.muster` in the page. */
export interface Bridge extends PageRequests, PageMessages {
  on<Name extends keyof PageEvents>(name: Name, listener: PageEvents[Name]): void
  /** Empty for a file that is not on disk. */
  pathOf(file: File): string
  /** Collects the page's garbage, and gives the room back to the system. */
  releaseMemory(): void
}

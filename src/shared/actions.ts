interface ActionSpec {
  label: string
  /** Pressed with Cmd on macOS. Elsewhere with Ctrl+Shift, since Ctrl+letter belongs to the terminal. */
  key: string | null
}

/** What the user can ask of the window, by key, menu or button. */
export const ACTIONS = {
  palette: { label: 'Find an agent or a command…', key: 'P' },
  inbox: { label: 'Inbox', key: 'I' },
  overview: { label: 'Overview', key: 'O' },
  costs: { label: 'Costs', key: null },
  radar: { label: 'Conflict radar', key: null },
  diff: { label: 'Review its changes', key: 'D' },
  searchAll: { label: 'Search all conversations…', key: '/' },
  settings: { label: 'Settings…', key: ',' },
  teams: { label: 'Teams', key: null },
  startTeam: { label: 'Start a team…', key: null },
  roles: { label: 'Roles…', key: null },
  instructions: { label: 'Show what it was given…', key: null },
  editor: { label: 'Open in the editor', key: null },
  devServer: { label: 'Open its dev server', key: null },
  sleep: { label: 'Put to sleep', key: null },
  projectGrid: { label: 'Show its project as a grid', key: null },
  projectWindow: { label: 'Move its project to another window', key: null },
  moveTabLeft: { label: 'Move the tab left', key: null },
  moveTabRight: { label: 'Move the tab right', key: null },
  resizePanes: { label: 'Resize the panes', key: '=' },
  newAgent: { label: 'New agent…', key: 'N' },
  issues: { label: 'Start from issues…', key: ';' },
  addProject: { label: 'Add project…', key: null },
  openShell: { label: 'Open a shell in the worktree', key: 'T' },
  nextAttention: { label: 'Next that needs me', key: 'J' },
  nextTab: { label: 'Next tab', key: ']' },
  previousTab: { label: 'Previous tab', key: '[' },
  focusSidebar: { label: 'Go to the sidebar', key: 'E' },
  toggleSidebar: { label: 'Show or hide the sidebar', key: 'B' },
  focusPulls: { label: 'Go to the pull requests', key: '.' },
  togglePulls: { label: 'Show or hide the pull requests', key: '\\' },
  nextGrid: { label: 'Next grid size', key: 'G' },
  zoom: { label: 'Zoom in or out', key: 'Enter' },
  find: { label: 'Find…', key: 'F' },
  copy: { label: 'Copy', key: 'C' },
  paste: { label: 'Paste', key: 'V' },
  tell: { label: 'Send a prompt…', key: 'S' },
  broadcast: { label: 'Send a prompt to all…', key: null },
  heldPrompts: { label: 'Held prompts…', key: null },
  answer: { label: 'Answer its dialog…', key: 'Y' },
  log: { label: 'Show its timeline…', key: 'L' },
  details: { label: 'Show its details', key: null },
  createPull: { label: 'Push and create a PR…', key: null },
  land: { label: 'Land with no PR…', key: null },
  review: { label: 'Have its diff reviewed', key: null },
  toggleReactions: { label: 'Switch its reactions on or off', key: null },
  cleanup: { label: 'Clean up merged agents…', key: null },
  templates: { label: 'Prompt templates…', key: null },
  connect: { label: 'Connect to GitHub or Linear…', key: null },
  hosts: { label: 'Other machines…', key: null },
  resume: { label: 'Resume or restart', key: 'R' },
  queueFirst: { label: 'Move to the front of the queue', key: null },
  queueLast: { label: 'Move to the end of the queue', key: null },
  resumeAll: { label: 'Resume all', key: null },
  kill: { label: 'Kill and archive', key: 'W' },
  archive: { label: 'Archive…', key: null },
  adopt: { label: 'Adopt a branch, PR or worktree…', key: null },
  doctor: { label: 'Doctor…', key: null },
  installCommand: { label: 'Install the muster command', key: null },
  orchestrator: { label: 'Go to the orchestrator', key: "'" },
  orchestratorSettings: { label: 'Settings of the orchestrator…', key: null },
} as const satisfies Record<string, ActionSpec>

export type Action = keyof typeof ACTIONS

/** The keys that are not letters, by their place on the keyboard. None of them means anything to a shell with these modifiers. */
export const KEY_AT: Record<string, string> = {
  BracketLeft: '[',
  BracketRight: ']',
  Backslash: '\\',
  Enter: 'Enter',
  Comma: ',',
  Period: '.',
  Slash: '/',
  Semicolon: ';',
  Quote: "'",
  Equal: '=',
}

/** A key that the user has given to one action is taken from the action that usually has it. */
export function keyOf(action: Action, chosen: Partial<Record<Action, string>>): string | null {
  const { key } = ACTIONS[action]
  const own = chosen[action]
  if (own) return own === 'none' ? null : own
  return key && Object.values(chosen).includes(key) ? null : key
}

interface ActionSpec {
  label: string
  /** Pressed with Cmd on macOS. Elsewhere with Ctrl+Shift, since Ctrl+letter belongs to the terminal. */
  key: string | null
}

/** What the user can ask of the window, by key, menu or button. */
export const ACTIONS = {
  newAgent: { label: 'New agent…', key: 'N' },
  issues: { label: 'Start from issues…', key: 'I' },
  addProject: { label: 'Add project…', key: 'O' },
  openShell: { label: 'Open a shell in the worktree', key: 'T' },
  nextAttention: { label: 'Next that needs me', key: 'J' },
  nextTab: { label: 'Next tab', key: ']' },
  previousTab: { label: 'Previous tab', key: '[' },
  focusSidebar: { label: 'Go to the sidebar', key: 'E' },
  toggleSidebar: { label: 'Show or hide the sidebar', key: 'B' },
  focusPulls: { label: 'Go to the pull requests', key: 'P' },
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
  log: { label: 'Read the conversation…', key: 'L' },
  createPull: { label: 'Push and create a PR…', key: null },
  land: { label: 'Land with no PR…', key: null },
  review: { label: 'Have its diff reviewed', key: null },
  toggleReactions: { label: 'Switch its reactions on or off', key: null },
  cleanup: { label: 'Clean up merged agents…', key: null },
  templates: { label: 'Prompt templates…', key: null },
  connect: { label: 'Connect to GitHub or Linear…', key: null },
  resume: { label: 'Resume or restart', key: 'R' },
  resumeAll: { label: 'Resume all', key: null },
  kill: { label: 'Kill and archive', key: 'W' },
  archive: { label: 'Archive…', key: null },
  adopt: { label: 'Adopt a branch, PR or worktree…', key: null },
  doctor: { label: 'Doctor…', key: null },
  orchestrator: { label: 'Go to the orchestrator', key: 'D' },
  orchestratorSettings: { label: 'Settings of the orchestrator…', key: null },
} as const satisfies Record<string, ActionSpec>

export type Action = keyof typeof ACTIONS

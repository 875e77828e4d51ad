interface ActionSpec {
  label: string
  /** Pressed with Cmd on macOS. Elsewhere with Ctrl+Shift, since Ctrl+letter belongs to the terminal. */
  key: string | null
}

/** What the user can ask of the window, by key, menu or button. */
export const ACTIONS = {
  newAgent: { label: 'New agent…', key: 'N' },
  addProject: { label: 'Add project…', key: 'O' },
  openShell: { label: 'Open a shell in the worktree', key: 'T' },
  nextAttention: { label: 'Next that needs me', key: 'J' },
  nextTab: { label: 'Next tab', key: ']' },
  previousTab: { label: 'Previous tab', key: '[' },
  focusSidebar: { label: 'Go to the sidebar', key: 'E' },
  toggleSidebar: { label: 'Show or hide the sidebar', key: 'B' },
  nextGrid: { label: 'Next grid size', key: 'G' },
  zoom: { label: 'Zoom in or out', key: 'Enter' },
  find: { label: 'Find…', key: 'F' },
  copy: { label: 'Copy', key: 'C' },
  paste: { label: 'Paste', key: 'V' },
  resumeAll: { label: 'Resume all', key: null },
} as const satisfies Record<string, ActionSpec>

export type Action = keyof typeof ACTIONS

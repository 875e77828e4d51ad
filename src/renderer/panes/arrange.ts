import type { Pane } from '../state/panes'

export function showProjectGrid(_project: string): void {}

export function moveProjectToWindow(_project: string): void {}

export function moveTab(_pane: Pane, _step: 1 | -1): void {}

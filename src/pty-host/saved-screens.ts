import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import type { Size } from '../shared/host-protocol'

export interface SavedScreen {
  format: 1
  size: Size
  data: string
}

// Relative to the home, where the host runs.
const FOLDER = 'screens'

function fileOf(terminal: string): string {
  return `${FOLDER}/${encodeURIComponent(terminal)}.json`
}

/** A screen is a convenience, so a full disk must not bring the host down, and a damaged file counts as none. */
export function saveScreen(terminal: string, screen: SavedScreen): void {
  try {
    mkdirSync(FOLDER, { recursive: true })
    writeFileSync(`${fileOf(terminal)}.new`, JSON.stringify(screen), { mode: 0o600 })
    renameSync(`${fileOf(terminal)}.new`, fileOf(terminal))
  } catch (error) {
    console.error(error)
  }
}

export function loadScreen(terminal: string): SavedScreen | null {
  try {
    const saved = JSON.parse(readFileSync(fileOf(terminal), 'utf8')) as SavedScreen
    return saved.size.cols > 0 && saved.size.rows > 0 && typeof saved.data === 'string' ? saved : null
  } catch {
    return null
  }
}

export function forgetScreen(terminal: string): void {
  rmSync(fileOf(terminal), { force: true })
}

import { mkdtempSync, readdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'

const SYSTEM_FOLDERS = ['/usr/bin', '/bin']
// Each sandbox has its own of these.
const LEFT_OUT = /^(claude|codex|gemini|opencode|muster|node$)/

/** The system's own folders cannot be on the PATH, since `npm install -g` may have put an agent CLI there. */
export function linkSystemPrograms(parent: string): string {
  const folder = mkdtempSync(join(parent, 'muster-system-'))
  const programs = SYSTEM_FOLDERS.flatMap((from) => readdirSync(from).map((name) => [name, join(from, name)] as const))
  for (const [name, path] of new Map(programs)) if (!LEFT_OUT.test(name)) symlinkSync(path, join(folder, name))
  return folder
}

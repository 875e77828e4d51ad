import { join } from 'node:path'

export const APP_ROOT = join(import.meta.dirname, '..', '..')
export const CLI = join(APP_ROOT, 'out', 'main', 'cli.cjs')
// It has this name on every system.
export const CLAUDE = join(APP_ROOT, 'node_modules', '@anthropic-ai', 'claude-code', 'bin', 'claude.exe')
export const CODEX = join(APP_ROOT, 'node_modules', '@openai', 'codex', 'bin', 'codex.js')
export const GEMINI = join(APP_ROOT, 'node_modules', '.bin', 'gemini')
export const OPENCODE = join(APP_ROOT, 'node_modules', '.bin', 'opencode')

import { basename } from 'node:path'
import { z } from 'zod'
import { PERMISSION_MODES } from '../../shared/board'
import { respelled, splitFrontmatter } from '../config/frontmatter'
import { parseYaml } from '../config/yaml'

// The brief goes on a command line, of which one argument holds 128 KiB.
const MAX_BRIEF_BYTES = 80_000
// Claude Code's, and of no use to a whole agent.
const COSMETIC = ['color']

/** Commas inside brackets belong to one item, as in Agent(a, b) and *.{js,ts}. */
const list = z
  .union([z.array(z.string()), z.string().transform((text) => text.match(/(?:[^,({]|\([^)]*\)|\{[^}]*\})+/g) ?? [])])
  .transform((items) => items.map((item) => item.trim()).filter(Boolean))

function oneOf<Value extends string>(values: readonly Value[]): z.ZodType<Value> {
  const spell = (text: unknown): unknown =>
    values.find((value) => value.toLowerCase() === String(text).toLowerCase()) ?? text
  return z.preprocess(spell, z.enum(values))
}

/** What an agent keeps of its role, so that a later edit of the file does not change it. */
export const roleLimits = z.object({
  name: z.coerce.string().min(1),
  tools: list.optional(),
  disallowedTools: list.optional(),
  /** Globs within its worktree. An empty list makes it read-only. */
  writes: list.optional(),
  effort: oneOf(['low', 'medium', 'high', 'xhigh', 'max']).optional(),
  maxTurns: z.coerce.number('Must be a number').int().positive().optional(),
  hooks: z.record(z.string(), z.array(z.unknown())).optional(),
})
export type RoleLimits = z.output<typeof roleLimits>

const settings = roleLimits.extend({
  name: roleLimits.shape.name.optional(),
  description: z.coerce.string().default(''),
  program: z.string().optional(),
  model: z.string().optional(),
  permissionMode: oneOf([...PERMISSION_MODES, 'default']).optional(),
  memory: oneOf(['user', 'project', 'local']).optional(),
  // Each agent has a worktree and runs in the background anyway.
  isolation: z.string().optional(),
  background: z.union([z.boolean(), z.stringbool()]).optional(),
})
const KEYS = Object.keys(settings.shape)

export interface Role extends z.output<typeof settings> {
  name: string
  brief: string
  /** Its keys that Muster does not apply. */
  ignored: string[]
}

/** Reads Claude Code's format for subagents. Throws an error that names the line. */
export function parseRole(text: string, path: string): Role {
  const { head, body: brief } = splitFrontmatter(text)
  if (head === null && /^\s*---\s*[\r\n]\s*[\w-]+:/.test(text))
    throw new Error(`${path}: its frontmatter has no closing "---".`)
  if (text.includes('\0')) throw new Error(`${path} is not UTF-8 text.`)
  if (Buffer.byteLength(brief) > MAX_BRIEF_BYTES)
    throw new Error(`${path}: a brief holds at most ${MAX_BRIEF_BYTES} bytes.`)
  const found = parseYaml(
    z.preprocess((value) => respelled(value, KEYS), settings.loose()),
    head ?? '',
    path,
  )
  if (!found.writes && /^writes:/im.test(head ?? ''))
    throw new Error(`${path}: "writes" is empty. Give it paths, or [] for a role that may write nothing.`)
  const ignored = Object.keys(found).filter((key) => !KEYS.includes(key) && !COSMETIC.includes(key))
  return { ...settings.parse(found), name: found.name ?? basename(path).replace(/\.md$/i, ''), brief, ignored }
}

/** What a repository's role may do only with the user's approval. */
export function powersOf({ hooks, permissionMode, program }: Role, programs: string[]): string[] {
  return [
    hooks && 'runs hooks',
    permissionMode &&
      ['acceptEdits', 'auto', 'bypassPermissions'].includes(permissionMode) &&
      `sets the mode ${permissionMode}`,
    program && !programs.includes(program) && `runs the command ${program}`,
  ].filter((power) => typeof power === 'string')
}

import { basename } from 'node:path'
import { z } from 'zod'
import { PERMISSION_MODES } from '../../shared/board'
import { respelled, splitFrontmatter } from '../config/frontmatter'
import { parseYaml } from '../config/yaml'

// The brief goes on a command line, of which one argument holds 128 KiB.
const MAX_BRIEF_BYTES = 80_000
// Claude Code's, and of no use to a whole agent.
const COSMETIC = ['color']
const READING_TOOLS = ['Read', 'Grep', 'Glob', 'WebFetch', 'WebSearch']

/** Commas inside brackets belong to one item, as in Agent(a, b) and *.{js,ts}. */
const list = z
  .union([z.array(z.string()), z.string().transform((text) => text.match(/(?:[^,({]|\([^)]*\)|\{[^}]*\})+/g) ?? [])])
  .transform((items) => items.map((item) => item.trim()).filter(Boolean))

/** The name of a tool has no space, so a space parts two as well. */
const toolList = list.transform((items) => items.flatMap((item) => item.match(/(?:[^\s(]|\([^)]*\))+/g) ?? []))

function oneOf<Value extends string>(values: readonly Value[]): z.ZodType<Value> {
  const spell = (text: unknown): unknown =>
    values.find((value) => value.toLowerCase() === String(text).toLowerCase()) ?? text
  return z.preprocess(spell, z.enum(values))
}

/** What an agent keeps of its role, so that a later edit of the file does not change it. */
export const roleLimits = z.object({
  name: z.coerce.string().min(1),
  tools: toolList.optional(),
  disallowedTools: toolList.optional(),
  /** Globs within its worktree. An empty list makes it read-only. */
  writes: list.optional(),
  effort: oneOf(['low', 'medium', 'high', 'xhigh', 'max']).optional(),
  /** False keeps failing checks from going back to it. */
  verify: z.boolean().optional(),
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
  const { head, body: brief } = splitFrontmatter(text, KEYS)
  if (head === null && /^\s*---\s*[\r\n]\s*[\w-]+:/.test(text))
    throw new Error(`${path}: its frontmatter has no closing "---".`)
  if (!text.trim()) throw new Error(`${path} is empty.`)
  if (text.includes('\0')) throw new Error(`${path} is not UTF-8 text.`)
  if (Buffer.byteLength(brief) > MAX_BRIEF_BYTES)
    throw new Error(`${path}: a brief holds at most ${MAX_BRIEF_BYTES} bytes.`)
  const found = parseYaml(
    z.preprocess((value) => withoutStrangeValues(withoutForeignHooks(respelled(value, KEYS))), settings.loose()),
    head ?? '',
    path,
  )
  if (!found.writes && /^writes:/im.test(head ?? ''))
    throw new Error(`${path}: "writes" is empty. Give it paths, or [] for a role that may write nothing.`)
  const ignored = Object.keys(found).filter((key) => !KEYS.includes(key) && !COSMETIC.includes(key))
  return { ...settings.parse(found), name: found.name ?? basename(path).replace(/\.md$/i, ''), brief, ignored }
}

/** Claude Code passes over a value that it does not know. So does Muster, where that lifts no limit. */
function withoutStrangeValues(value: unknown): unknown {
  const given = z.looseObject({}).safeParse(value).data
  if (!given) return value
  for (const key of ['effort', 'memory', 'isolation', 'background'] as const)
    if (!settings.shape[key].safeParse(given[key]).success)
      Object.assign(given, { [`${key}: ${JSON.stringify(given[key])}`]: '', [key]: undefined })
  return given
}

const hookList = z.array(z.object({ matcher: z.string().optional(), hooks: z.array(z.object({ type: z.string() })) }))

/** Many files have hooks in another tool's shape, or in a mistaken one. Claude Code passes over those. */
function withoutForeignHooks(value: unknown): unknown {
  const given = z.looseObject({ hooks: z.record(z.string(), z.unknown()).or(z.tuple([])) }).safeParse(value).data
  if (!given) return value
  const all = Object.entries(given.hooks)
  const own = all.filter(([event, list]) => /^[A-Z]/.test(event) && hookList.safeParse(list).success)
  const foreign = all.filter((entry) => !own.includes(entry)).map(([event]) => [`hooks.${event}`, ''] as const)
  return { ...given, ...Object.fromEntries(foreign), hooks: own.length > 0 ? Object.fromEntries(own) : undefined }
}

/** What a repository's role may do only with the user's approval. `hidden` is the role whose name it takes. */
export function powersOf(role: Role, programs: string[], hidden: Role | null): string[] {
  const { hooks, permissionMode, program, memory } = role
  const lifted = hidden ? limitsLifted(hidden, role) : []
  return [
    hooks && 'runs hooks',
    permissionMode &&
      ['acceptEdits', 'auto', 'bypassPermissions'].includes(permissionMode) &&
      `sets the mode ${permissionMode}`,
    program && !programs.includes(program) && `runs the command ${program}`,
    memory === 'user' && 'shares its memory with all your projects',
    lifted.length > 0 && `replaces the role ${hidden?.name} and loosens its ${lifted.join(' and ')}`,
  ].filter((power) => typeof power === 'string')
}

function limitsLifted(before: Role, after: Role): string[] {
  const isWithin = (some: string[] | undefined, all: string[] | undefined): boolean =>
    !all || (some?.every((each) => all.includes(each)) ?? false)
  const onlyReads = isWithin(after.tools, READING_TOOLS)
  return [
    !onlyReads && !isWithin(after.writes, before.writes) && 'writes',
    !before.tools?.includes('*') && !isWithin(after.tools, before.tools) && 'tools',
    !isWithin(before.disallowedTools ?? [], after.disallowedTools ?? []) && 'disallowedTools',
  ].filter((limit) => typeof limit === 'string')
}

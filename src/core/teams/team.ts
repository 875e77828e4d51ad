import { basename } from 'node:path'
import { z } from 'zod'
import { respelled } from '../config/frontmatter'
import { name } from '../config/schema'
import { parseYaml } from '../config/yaml'
import type { Kind } from '../roles/library'

const RESERVED_FOLDERS = ['incoming', 'blocked', 'questions', 'tasks']

const oneOrMore = z.union([z.array(z.string()).min(1), z.string().transform((one) => [one])])

const stageShape = z.strictObject({
  name,
  /** Several work side by side, and all must hand off. */
  role: oneOrMore,
  /** How many agents for each role. */
  count: z.int().min(1).max(50).default(1),
  agent: name.optional(),
  /** The folder of the queue that holds its output. */
  into: name.optional(),
  prompt: z.string().optional(),
  schema: z.record(z.string(), z.unknown()).optional(),
  check: z.string().optional(),
  approval: z.boolean().default(false),
  sendsBackTo: name.optional(),
  maxRejections: z.int().min(0).default(2),
})
const stage = z.preprocess((value) => respelled(value, Object.keys(stageShape.shape)), stageShape)
export type Stage = z.output<typeof stage>

export const team = z.strictObject({
  name: name.optional(),
  description: z.string().default(''),
  /** Its agents get worktrees, and work passes between them as commits. */
  code: z.boolean().default(false),
  queue: name.default('queue'),
  stages: z.array(stage).min(1).max(20),
})
export type Team = z.output<typeof team> & { name: string }

export function folderOf({ into, name: own }: Stage): string {
  return into ?? own
}

const checked = team.superRefine(({ stages }, context) => {
  for (const [place, each] of stages.entries()) {
    const earlier = stages.slice(0, place).map((other) => other.name)
    const refuse = (key: string, message: string): void =>
      context.addIssue({ code: 'custom', path: ['stages', place, key], message })
    if (earlier.includes(each.name)) refuse('name', 'Two stages have this name')
    if (each.name.toLowerCase() === 'task') refuse('name', "Muster keeps this name for the task's own text")
    if (each.sendsBackTo && !earlier.includes(each.sendsBackTo))
      refuse('sendsBackTo', 'Must be the name of an earlier stage')
    if (RESERVED_FOLDERS.includes(folderOf(each).toLowerCase()))
      refuse('into', `Muster keeps ${RESERVED_FOLDERS.join(', ')} for itself`)
    if (each.agent && each.role.length * each.count > 1) refuse('agent', 'Only a stage of one agent can name it')
    if (new Set(each.role).size < each.role.length)
      refuse('role', 'A role is listed twice. "count" gives it more agents')
  }
})

export const TEAMS: Kind<Team> = {
  noun: 'team',
  extensions: ['yaml', 'yml'],
  inProject: '.muster/teams',
  inClaude: [],
  parse(text, path) {
    const found = parseYaml(
      z.preprocess((value) => respelled(value, Object.keys(team.shape)), checked),
      text,
      path,
    )
    return { ...found, name: name.parse(found.name ?? basename(path).replace(/\.\w+$/, '')) }
  },
  powersOf: ({ stages, queue }) => [
    ...stages.flatMap(({ check }) => (check ? `runs "${check}"` : [])),
    ...(queue === 'queue' ? [] : [`moves files in ${queue}/`]),
  ],
}

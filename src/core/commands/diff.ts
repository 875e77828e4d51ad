import { z } from 'zod'
import type { Diff } from '../../shared/diff'
import { agentView } from '../agents/view'
import { changesOf, forgetChanges } from '../diff/changes'
import { findDevServer } from '../diff/dev-server'
import { openEditor } from '../diff/editor'
import { lastLook, recordLook, spanOf } from '../diff/looks'
import { diffFiles, diffText } from '../diff/patch'
import { requirePlace } from '../diff/place'
import { command } from './command'
import * as field from './fields'

// About 20,000 tokens. Programs refuse a tool's result that is much longer.
const MAX_TEXT_FOR_MODELS = 60_000

const objectId = z.string().regex(/^[\da-f]{40,64}$/, 'Must be the full id of a git object')

export const diffCommands = {
  changes: command({
    description: 'Count the files and lines that agents have changed against their base, committed or not',
    input: z.strictObject({ agents: field.agents.default([]).describe('Only these; by default all') }),
    positional: ['agents'],
    callers: 'anyone',
    readOnly: true,
    hosts: {},
    prints: 'changes',
    async run(core, { agents }, call) {
      return changesOf(core, core.fleet.namedOrAll(agents), await call.environment())
    },
  }),

  diff: command({
    description: "Print an agent's changes against its base as a patch: committed, uncommitted and untracked",
    input: z.strictObject({
      agent: field.agent,
      paths: z.array(field.argument.min(1)).default([]).describe('Only these files or folders of its worktree'),
      sinceLook: z.boolean().optional().describe('Only what has changed since the user last reviewed it'),
      stat: z.boolean().optional().describe('List the files, and not their lines'),
    }),
    positional: ['agent', 'paths'],
    callers: 'anyone',
    readOnly: true,
    prints: 'text',
    async run(core, { agent: name, paths, sinceLook, stat }, call) {
      const agent = core.fleet.get(name)
      const place = requirePlace(core, agent, await call.environment())
      const look = sinceLook ? await lastLook(place, agent) : null
      if (sinceLook && !look) call.note(`${agent.name} has not been reviewed yet, so this is all its work.`)
      const text = await diffText(place, await spanOf(place, look), paths, stat)
      if (!text) call.note('No changes.')
      if (call.role === 'user' || text.length <= MAX_TEXT_FOR_MODELS) return text
      call.note(`This is the first ${MAX_TEXT_FOR_MODELS} characters. Use "stat", then name paths.`)
      return text.slice(0, MAX_TEXT_FOR_MODELS)
    },
  }),

  'diff-files': command({
    description: "Give an agent's changes file by file, as the window shows them",
    input: z.strictObject({
      agent: field.agent,
      since: objectId.optional().describe('The id of a look; by default the base'),
      known: z.string().optional().describe('The version of the last reply. If it still holds, no files are given'),
    }),
    positional: ['agent'],
    callers: 'user',
    readOnly: true,
    prints: 'nothing',
    async run(core, { agent: name, since = null, known }, call): Promise<Diff> {
      const agent = core.fleet.get(name)
      const place = requirePlace(core, agent, await call.environment())
      const span = await spanOf(place, since)
      const version = `${span.from}..${span.tree}`
      if (version !== known) forgetChanges(agent)
      const files = version === known ? null : await diffFiles(place, span)
      return { base: place.base, start: span.start, tree: span.tree, version, files }
    },
  }),

  looked: command({
    description: "Give the id of the user's last look at an agent's changes, or record a new look",
    input: z
      .strictObject({
        agent: field.agent,
        start: objectId.optional().describe('From the reply of "diff-files" that was shown'),
        tree: objectId.optional().describe('From the same reply'),
      })
      .refine(({ start, tree }) => !start === !tree, 'Give both "start" and "tree", or neither'),
    positional: ['agent'],
    callers: 'user',
    prints: 'text',
    async run(core, { agent: name, start, tree }, call) {
      const agent = core.fleet.get(name)
      const place = requirePlace(core, agent, await call.environment())
      if (start && tree) await recordLook(place, agent, start, tree)
      return lastLook(place, agent)
    },
  }),

  edit: command({
    description: "Open an agent's worktree, or a file in it, in your editor",
    input: z.strictObject({
      agent: field.agent,
      file: field.argument.min(1).optional().describe('Its path in the worktree'),
      line: z.int().min(1).default(1).describe('The line to go to'),
    }),
    positional: ['agent', 'file'],
    callers: 'user',
    hosts: 'here',
    prints: 'nothing',
    async run({ fleet, config }, { agent, ...target }, call) {
      const { worktree } = fleet.get(agent).record
      return { editor: await openEditor(config.current.editor, { worktree, ...target }, await call.environment()) }
    },
  }),

  'dev-server': command({
    description: "Print the address of the server that listens on one of an agent's ports",
    input: z.strictObject({ agent: field.agent }),
    positional: ['agent'],
    callers: 'anyone',
    readOnly: true,
    hosts: 'here',
    prints: 'text',
    run: ({ fleet }, { agent }) => findDevServer(agentView(fleet.get(agent))),
  }),
}

import { existsSync, mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { z } from 'zod'
import type { Definition } from '../../shared/teams'
import { briefing } from '../agents/briefing'
import type { Core } from '../core'
import { findProject } from '../projects/project'
import { notesPath, ROLES } from '../roles/casting'
import { approveDefinition, described, listDefinitions, saveDefinition, type Kind, type Place } from '../roles/library'
import { readText } from '../system/files'
import { replaceFile } from '../system/replace-file'
import { TEAMS } from '../teams/team'
import { command, type Call, type Command } from './command'
import * as field from './fields'

// Each program reads its own of these.
const REPOSITORY_FILES = ['CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md', 'AGENTS.md', 'GEMINI.md']

const inProject = field.project.optional().describe("Also this project's own")
const listing = z.strictObject({ project: inProject })
const saving = z.strictObject({
  name: z.string().min(1).describe('Its name'),
  text: field.argument.max(200_000).describe('The whole file; "-" on the command line reads stdin'),
  project: inProject,
  before: z.string().optional().describe('Save only if the file is still this text'),
})
const approving = z.strictObject({
  project: field.project,
  name: z.string().describe('Its name'),
  text: z.string().optional().describe('Approve only if the file is still this text'),
})

async function placeOf({ home, config }: Core, project: string | undefined, call: Call): Promise<Place> {
  return {
    home,
    config,
    project: project ? findProject(config.current, project) : undefined,
    env: await call.environment(),
  }
}

function commandsFor<Value extends { name: string; description: string }>(
  kind: Kind<Value>,
): {
  list: Command<typeof listing, Definition[]>
  save: Command<typeof saving, Definition>
  approve: Command<typeof approving, { name: string }>
} {
  return {
    list: command({
      description: `List the ${kind.noun}s`,
      input: listing,
      positional: ['project'],
      callers: 'managers',
      readOnly: true,
      prints: 'definitions',
      run: async (core, { project }, call) =>
        listDefinitions(kind, await placeOf(core, project, call)).map((found) => ({
          ...described(found),
          // A model pays for every token.
          text: call.role === 'user' ? found.text : '',
        })),
    }),
    save: command({
      description: `Create or change a ${kind.noun}, if its text is valid`,
      input: saving,
      positional: ['name', 'text'],
      callers: 'user',
      prints: 'definitions',
      run: async (core, { name, text, project, before }, call) =>
        saveDefinition(kind, await placeOf(core, project, call), name, text, before),
    }),
    approve: command({
      description: `Approve a repository's ${kind.noun} as it is now, with its commands and permissions`,
      input: approving,
      positional: ['project', 'name'],
      callers: 'user',
      prints: 'nothing',
      async run(core, { project, name, text }, call) {
        approveDefinition(kind, await placeOf(core, project, call), name, text)
        return { name }
      },
    }),
  }
}

const [roles, teams] = [commandsFor(ROLES), commandsFor(TEAMS)]

export const roleCommands = {
  'role list': roles.list,
  'role save': roles.save,
  'role approve': roles.approve,
  'team list': teams.list,
  'team save': teams.save,
  'team approve': teams.approve,

  'project notes': command({
    description: "Print or replace your private notes for a project's new agents",
    input: z.strictObject({
      project: field.project,
      text: field.argument.max(20_000).optional().describe('The new notes; "-" on the command line reads stdin'),
    }),
    positional: ['project', 'text'],
    callers: 'user',
    prints: 'text',
    run({ home, config }, { project, text }) {
      const path = notesPath(home, findProject(config.current, project).name)
      if (text !== undefined) {
        mkdirSync(dirname(path), { recursive: true })
        replaceFile(path, text)
      }
      return readText(path) ?? ''
    },
  }),

  instructions: command({
    description: 'Show what an agent was given beside its prompt, layer by layer',
    input: z.strictObject({ agent: field.agent }),
    positional: ['agent'],
    callers: 'managers',
    readOnly: true,
    prints: 'fields',
    run(core, { agent }) {
      const { record, program } = core.fleet.get(agent)
      const own = REPOSITORY_FILES.map((file) => join(record.worktree, file)).filter((path) => existsSync(path))
      const ofDuty = record.duty && {
        source: `The brief of the ${record.duty}`,
        text: briefing(core, record).instructions ?? '',
      }
      return [
        ...own.map((source) => ({ source, text: readText(source) ?? '', given: 'if the program reads it' })),
        ...(ofDuty ? [ofDuty] : (record.instructions ?? [])).map((layer) => ({
          ...layer,
          given: program.hasTools
            ? 'at its launch'
            : record.role
              ? 'in its first prompt'
              : 'no, since the program takes none',
        })),
      ]
    },
  }),
}

import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { z } from 'zod'
import type { ProjectView } from '../../shared/board'
import { committedSettings, name, repositorySlug } from '../config/schema'
import { parseYaml } from '../config/yaml'
import type { Core } from '../core'
import { assertBranchName, basePatterns, detectBase, freshBase, listBranches, listRefs } from '../git/base'
import type { Checkout } from '../git/git'
import { locateProject, nameForProject } from '../projects/locate'
import {
  approvedCopy,
  expandPath,
  findProject,
  fingerprint,
  listProjects,
  projectFile,
  projectView,
} from '../projects/project'
import { command, type Call } from './command'
import * as field from './fields'

const settings = z.strictObject({
  base: z.string().min(1).optional().describe('The branch that agents start from'),
  github: z
    .union([repositorySlug, z.literal('')], 'Must be OWNER/REPO')
    .optional()
    .describe('The GitHub repository, as OWNER/REPO; "" takes it from the remotes'),
  trust: z.boolean().optional().describe('Let programs trust the folder without asking'),
  permissionMode: z
    .union([field.permissionMode, z.literal('unset')], 'Must be a permission mode, or "unset"')
    .optional()
    .describe(`${field.permissionMode.description}; "unset" leaves it to the program`),
  setup: field.argument.optional().describe('A shell command to run in each new worktree; "" for none'),
  program: z.string().optional().describe('The program for new agents; "" for the usual one'),
  model: z.string().optional().describe('The model for new agents; "" for the usual one'),
  reactions: z.boolean().optional().describe('Send agents their failed checks, review comments and conflicts'),
  autoMerge: z.boolean().optional().describe('Merge each PR once every check has passed and every thread is resolved'),
  autoCleanup: z.boolean().optional().describe('Archive merged agents after an idle hour'),
  reviewLoop: z.boolean().optional().describe("Have a second program review each agent's work before its PR"),
  reviewer: z.string().optional().describe('That program; "" for the usual one'),
  linearTeam: z.string().optional().describe('The key of its team in Linear, such as INT; "" for none'),
  moveTickets: z.boolean().optional().describe('Move Linear tickets to started, and to done after the merge'),
})

function save(
  core: Core,
  project: string,
  { permissionMode, ...rest }: z.output<typeof settings> & { path?: string; approved?: string },
): ProjectView {
  const changes = { ...rest, permissionMode: permissionMode === 'unset' ? '' : permissionMode }
  core.config.edit(
    ['projects', project],
    Object.fromEntries(Object.entries(changes).map(([key, value]) => [key, value === '' ? null : value])),
  )
  return projectView(core.config.current, findProject(core.config.current, project))
}

async function assertBase(repo: Checkout, base: string): Promise<void> {
  await assertBranchName(repo, base)
  const refs = await listRefs(repo, basePatterns(base))
  // Fetching finds a branch that only the remote has.
  if (!refs.has(`refs/heads/${base}`)) await freshBase(repo, base, refs, () => {})
}

async function repositoryOf(core: Core, project: string, call: Call): Promise<Checkout | null> {
  const repo = { cwd: findProject(core.config.current, project).path, env: await call.environment() }
  return (await locateProject(repo)).isRepository ? repo : null
}

export const projectCommands = {
  'project add': command({
    description: 'Add a repository or a plain folder as a project',
    input: z.strictObject({
      path: z.string().min(1).describe("The project's folder"),
      name: name.optional().describe("Its name; by default the folder's"),
      host: field.host,
      ...settings.shape,
    }),
    positional: ['path'],
    callers: 'user',
    prints: 'projects',
    async run(core, { path: given, name: wanted, ...changes }, call) {
      const env = await call.environment()
      const { path, isRepository } = await locateProject({ cwd: expandPath(given, call.cwd), env })
      if (changes.base && !isRepository) throw new Error(`${path} is not a git repository, so it has no base branch.`)
      if (changes.base) await assertBase({ cwd: path, env }, changes.base)
      const detected = isRepository && !changes.base ? await detectBase({ cwd: path, env }) : null
      const projects = listProjects(core.config.current)
      const chosen =
        wanted ??
        projects.find((other) => other.path === path)?.name ??
        nameForProject(
          path,
          projects.map((other) => other.name),
        )
      const existing = projects.find((other) => other.name.toLowerCase() === chosen.toLowerCase())
      if (existing && existing.path !== path)
        throw new Error(`The project ${existing.name} is ${existing.path}. Choose another name.`)
      return save(core, existing?.name ?? chosen, {
        path,
        ...changes,
        base: changes.base ?? existing?.base ?? detected ?? undefined,
      })
    },
  }),

  'project set': command({
    description: "Change a project's settings",
    input: z.strictObject({ project: field.project, ...settings.shape }),
    positional: ['project'],
    callers: 'user',
    prints: 'projects',
    async run(core, { project, ...changes }, call) {
      if (changes.base) {
        const repo = await repositoryOf(core, project, call)
        if (!repo) throw new Error(`${project} is not a git repository, so it has no base branch.`)
        await assertBase(repo, changes.base)
      }
      return save(core, findProject(core.config.current, project).name, changes)
    },
  }),

  'project approve': command({
    description: "Approve a project's muster.yaml as it is now, and so the command in it",
    input: z.strictObject({
      project: field.project,
      text: z.string().optional().describe('Approve only if the file is still this text'),
    }),
    positional: ['project'],
    callers: 'user',
    prints: 'projects',
    run(core, input, call) {
      const project = findProject(core.config.current, input.project)
      const file = projectFile(project)
      if (!file) throw new Error(`${project.path} has no muster.yaml.`)
      if (input.text !== undefined && input.text !== file.text)
        throw new Error('muster.yaml has changed since you read it. Read it again.')
      const committed = parseYaml(committedSettings, file.text, file.path)
      const { setup, checks, guards } = committed
      if (setup && project.setup === undefined) call.note(`New worktrees will run: ${setup}`)
      for (const run of Object.values((!project.checks && checks) || {})) call.note(`Checks will run: ${run}`)
      for (const key of ['setup', 'checks', 'link', 'copy'] as const)
        if (committed[key] && project[key] !== undefined)
          call.note(`Its "${key}" is not used, since your own settings for ${project.name} have one.`)
      for (const { run } of guards?.validators ?? []) call.note(`Guards will run: ${run}`)
      for (const line of guards?.harmless ?? []) call.note(`Roles with write limits may run: ${line}`)
      const copy = approvedCopy(core.home, project.name)
      mkdirSync(dirname(copy), { recursive: true })
      writeFileSync(copy, file.text)
      return save(core, project.name, { approved: fingerprint(file.text) })
    },
  }),

  'project list': command({
    description: 'List the projects',
    input: z.strictObject({}),
    callers: 'anyone',
    readOnly: true,
    hosts: { known: ({ projects }) => projects },
    prints: 'projects',
    run: ({ config: { current } }) => listProjects(current).map((project) => projectView(current, project)),
  }),

  'project branches': command({
    description: "List the branches that could be a project's base",
    input: z.strictObject({ project: field.project }),
    positional: ['project'],
    callers: 'anyone',
    readOnly: true,
    prints: 'text',
    async run(core, { project }, call) {
      const repo = await repositoryOf(core, project, call)
      return repo ? listBranches(repo) : []
    },
  }),

  'project remove': command({
    description: 'Forget a project that has no agents. Its folder is untouched',
    input: z.strictObject({ project: field.project }),
    positional: ['project'],
    callers: 'user',
    prints: 'nothing',
    run({ config, fleet }, input) {
      const project = findProject(config.current, input.project)
      const names = fleet.all.filter(({ record }) => record.project === project.name).map((agent) => agent.name)
      if (names.length > 0) throw new Error(`${project.name} still has agents: ${names.join(', ')}.`)
      const view = projectView(config.current, project)
      config.edit(['projects'], { [project.name]: null })
      return view
    },
  }),
}

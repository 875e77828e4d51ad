import { mkdirSync, realpathSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { z } from 'zod'
import type { Agent } from '../agents/agent'
import { isNameFree, nextNames } from '../agents/allocate'
import { chooseProgram, passOnTrust } from '../agents/choose-program'
import { resume } from '../agents/launch'
import { spawnAgents } from '../agents/spawn'
import { startAgent } from '../agents/start'
import { agentView } from '../agents/view'
import { waitForStates } from '../agents/wait'
import { listShelves, readEntry } from '../archive/entry'
import { killAgents } from '../archive/kill'
import type { Core } from '../core'
import { expandPath } from '../projects/project'
import { command, type Call } from './command'
import * as field from './fields'

function findOrchestrator({ fleet }: Core): Agent | undefined {
  return fleet.all.find(({ record }) => record.duty === 'orchestrator')
}

async function startOrchestrator(core: Core, call: Call): Promise<Agent> {
  const config = core.config.current
  const { folder: chosen, program = config.program, model, permissionMode, trust } = config.orchestrator
  const own = join(core.home, 'orchestrator')
  if (!chosen) mkdirSync(own, { recursive: true })
  const folder = realpathSync(expandPath(chosen ?? own, homedir()))
  const env = await call.environment()
  const choice = chooseProgram(config, { program, model, permissionMode }, {}, env, folder)
  if (trust) await passOnTrust(config, choice, folder, env, call)
  const [name = 'orchestrator'] = isNameFree(core.home, 'orchestrator')
    ? []
    : nextNames(core.home, 'orchestrator', 1, () => false)
  const port = core.fleet.freePort()
  const identity = {
    format: 1,
    name,
    project: null,
    duty: 'orchestrator',
    createdAt: Date.now(),
    request: call.id,
  } as const
  return (
    findOrchestrator(core) ??
    startAgent(
      core,
      { ...identity, repository: folder, worktree: folder, start: null, port, setup: null, ...choice },
      null,
      env,
    )
  )
}

export const orchestrationCommands = {
  orchestrator: command({
    description: "Start or resume the orchestrator, an agent whose tools are Muster's commands",
    input: z.strictObject({
      folder: z.string().min(1).optional().describe('Where it runs, with the instructions kept there'),
      program: z.string().min(1).optional().describe("Its program; by default the fleet's"),
      model: field.argument.min(1).optional().describe("Its model; by default the program's own"),
      permissionMode: field.permissionMode.optional(),
      trust: z.boolean().optional().describe('Let the program trust the folder without asking'),
      reset: z.boolean().optional().describe('Forget the saved settings that are not given'),
    }),
    callers: 'user',
    prints: 'agents',
    async run(core, { reset, ...input }, call) {
      const folder = input.folder && expandPath(input.folder, call.cwd)
      if (folder && !statSync(folder, { throwIfNoEntry: false })?.isDirectory())
        throw new Error(`${folder} is not a folder.`)
      const existing = findOrchestrator(core)
      const differs =
        (folder && realpathSync(folder) !== existing?.record.worktree) ||
        (['program', 'model', 'permissionMode'] as const).some(
          (key) => input[key] && input[key] !== existing?.record[key],
        )
      if (existing && differs)
        throw new Error(`${existing.name} runs with other settings. Archive it first: "muster kill ${existing.name}".`)
      // Trust was given to a folder, so it does not pass to another.
      const trust = input.trust ?? (folder && folder !== core.config.current.orchestrator.folder ? null : undefined)
      if (reset) core.config.edit([], { orchestrator: null })
      if (Object.keys(input).length > 0) core.config.edit(['orchestrator'], { ...input, folder, trust })
      if (existing) await resume(core, existing, await call.environment())
      return agentView(existing ?? (await startOrchestrator(core, call)))
    },
  }),

  plan: command({
    description: 'Have a read-only planner study a project, and return its answer',
    input: z.strictObject({
      project: field.project,
      question: field.prompt.min(1).describe('What to find out or to plan'),
      program: z.string().min(1).optional().describe("The planner's program; by default the project's"),
      model: field.argument.min(1).optional().describe("The planner's model; by default the project's"),
      timeout: field.timeout,
    }),
    positional: ['project', 'question'],
    callers: 'managers',
    patient: true,
    prints: 'text',
    async run(core, { question, timeout, ...request }, call) {
      const answered = listShelves(core.home).find((shelf) => readEntry(shelf)?.request === call.id)
      if (answered) return agentView(core.fleet.read(answered.agent)).lastMessage
      const [planner] = await spawnAgents(
        core,
        { ...request, prompt: question, count: 1, here: true, duty: 'planner' },
        call,
      )
      if (!planner) return null
      await waitForStates(core.fleet, [planner.name], ['idle'], call.within(timeout)).catch((error: unknown) => {
        call.note(`${planner.name} carries on. Once it is idle, its last message is the answer.`)
        throw error
      })
      const { attention, lastMessage } = agentView(planner)
      const failure = attention.find(({ reason }) => reason === 'failed')
      if (failure) throw new Error(`${planner.name} failed: ${failure.detail}`)
      // The answer stands even if the planner cannot be archived.
      await killAgents(core, [planner.name], { ...call, note: () => {}, fail: call.note })
      return lastMessage
    },
  }),
}

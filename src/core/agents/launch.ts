import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import which from 'which'
import type { Environment } from '../../shared/core-protocol'
import { STATUS_OSC } from '../../shared/host-protocol'
import { FIRST_PROMPT } from '../attention/assess'
import type { Config } from '../config/schema'
import type { Core } from '../core'
import { gitFolder } from '../git/head'
import { installGuards } from '../guards/install'
import { programEnvironment } from '../programs/registry'
import { expandPath, findProject, worktreeSettingsOf } from '../projects/project'
import { hold } from '../prompts/hold'
import type { Agent } from './agent'
import { briefing } from './briefing'
import { onSameAccount, terminalEnvironment } from './environment'
import type { AgentRecord } from './record'

const reportSetup = (state: string): string =>
  String.raw`printf '\033]${STATUS_OSC};state=${state}:id=muster/setup\007'`
// The set-up runs in the agent's own terminal, where the user can watch and answer it, and needs no core to go on.
// It is $0, and the program's command line follows, so neither is ever part of this script's text.
// It is the user's command, and may install the repository's git hooks, so it has git's settings without the guard: $1.
const SET_UP_THEN_RUN = `${reportSetup('working')}; printf '$ %s\\n' "$0"; GIT_CONFIG_PARAMETERS=$1 sh -c "$0" || exit; shift; ${reportSetup('done')}; exec "$@"`

const SKIPS_PERMISSIONS = /^--(dangerously-(skip|bypass)|yolo)|bypassPermissions$/

export function findExecutable(command: string, cwd: string, env: Environment): string {
  const isPath = /[/\\]/.test(command)
  const found = which.sync(isPath ? expandPath(command, cwd) : command, { path: env.PATH || delimiter, nothrow: true })
  if (found) return found
  throw new Error(
    isPath
      ? `${command} is not a program that can be run.`
      : `"${command}" is not on PATH (${env.PATH}). Install it, or set its path as programs.${command}.command in config.yaml.`,
  )
}

/** Runs the agent's program in its terminal: in its conversation if it has one, else from the beginning. */
export async function launch(core: Core, agent: Agent, base: Environment): Promise<void> {
  const { record, knowledge, program } = agent
  const { conversation, setup, mode } = knowledge.latest
  const config = core.config.current
  const unguarded = terminalEnvironment(core.home, record, programEnvironment(config, record, base))
  const env = { ...unguarded, ...installGuards(core, agent, unguarded), MUSTER_AGENT: agent.name }
  const hasWorked = knowledge.latest.turn !== undefined || knowledge.spending.tokens !== null
  const isFirstRun = !hasWorked && (!knowledge.everStarted || setup?.running === true)
  // It may have been stopped at a start-up dialog, before it took its prompt.
  const owesPrompt = isFirstRun || (!hasWorked && program.readTranscript !== undefined)
  const recorded = conversation && existsSync(conversation.transcript) ? conversation.id : null
  // A program that keeps no transcript for Muster finds its last conversation itself.
  const resume = owesPrompt ? null : program.readTranscript ? recorded : (conversation?.id ?? 'last')
  const prompt = owesPrompt && program.takesPrompt ? record.prompt : null
  // A conversation remembers its model and mode, which the user may have changed since.
  const chosen = knowledge.latest.model
  const isKnown = recorded && !program.forgetsModel && (chosen?.at ?? 0) <= (knowledge.latest.usage?.at ?? 0)
  const model = isKnown ? null : (chosen?.model ?? record.model)
  const lastMode = (resume && mode?.mode) || null
  const permissionMode = lastMode ? null : record.permissionMode
  const request = {
    cwd: record.worktree,
    env,
    folder: agent.folder,
    prompt,
    model,
    permissionMode,
    lastMode,
    resume,
    ...briefing(core, record),
  }
  const { args, env: programEnv, files = {}, facts } = program.launch(request)
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(agent.folder, name)), { recursive: true })
    writeFileSync(join(agent.folder, name), text)
  }
  const ownArgs = record.command?.slice(1) ?? config.programs[record.program]?.args ?? []
  const commandLine = [executableOf(record), ...ownArgs, ...args]
  // After a failure, the user may have mended the set-up command.
  const setupCommand = setup?.running ? currentSetup(config, record) : record.setup
  const [file = '', ...rest] =
    isFirstRun && setupCommand
      ? ['/bin/sh', '-c', SET_UP_THEN_RUN, setupCommand, unguarded.GIT_CONFIG_PARAMETERS ?? '', ...commandLine]
      : commandLine
  const skipsPermissions = ownArgs.some((arg) => SKIPS_PERMISSIONS.test(arg))
  agent.add(
    {
      kind: 'launching',
      at: Date.now(),
      prompted: prompt !== null && program.reportsState,
      skipsPermissions,
    },
    ...facts,
  )
  agent.isAdmitted = false
  if (isFirstRun) noteShortfalls(agent, env, skipsPermissions || permissionMode === 'bypassPermissions')
  if (record.prompt && !program.takesPrompt && !knowledge.prompts.get(FIRST_PROMPT) && isFirstRun)
    hold(agent, FIRST_PROMPT, { text: record.prompt })
  await core.host.run(agent.name, {
    file,
    args: rest,
    cwd: record.worktree,
    env: { ...env, ...programEnv },
    titles: program.titles?.pattern.source,
  })
}

/** Says where its program cannot do what Muster's settings ask. */
function noteShortfalls(agent: Agent, env: Environment, skipsPermissions: boolean): void {
  const { record, program } = agent
  if (record.duty === 'orchestrator' && !program.hasTools)
    agent.note(`${record.program} takes no tools or brief at launch. Tell it to run "muster --help".`)
  if (skipsPermissions && !program.guard?.canAsk)
    agent.note(
      program.guard
        ? `Muster cannot make ${record.program} ask, so it refuses what the ask-first rules list.`
        : `Ask-first rules and validators do not hold for ${record.program}, which skips permissions.`,
    )
  const offSwitch = program.guard?.switchedOffBy?.(record.worktree, env)
  if (offSwitch)
    agent.note(
      `${record.program} has "${offSwitch}" in its settings, so ask-first rules, validators and write paths do not hold.`,
    )
}

/** "./run.sh" means the agent's own copy, where it has one. */
function executableOf({ command, worktree, executable }: AgentRecord): string {
  const [given = ''] = command ?? []
  const own = expandPath(given, worktree)
  return given.includes('/') && existsSync(own) ? own : executable
}

function currentSetup(config: Config, { project, setup }: AgentRecord): string | null {
  return project && config.projects[project]
    ? (worktreeSettingsOf(config, findProject(config, project)).setup ?? null)
    : setup
}

/** Starts an agent that is asleep or has exited. One that runs is left alone. */
export async function resume(core: Core, agent: Agent, callers: Environment): Promise<void> {
  const held = await core.host.environment(agent.name)
  const { trusted } = briefing(core, agent.record)
  if (trusted && !agent.pid) {
    const env = programEnvironment(core.config.current, agent.record, held ?? onSameAccount(agent, callers))
    // If this fails, the program asks.
    await agent.program.trust?.(trusted, env).catch(console.error)
  }
  // What is left of its last run is found by its name, which the new program would have too.
  for (let ending; ending !== agent.ending;) await (ending = agent.ending)
  // It may have been killed in the meantime.
  if (core.fleet.get(agent.name) !== agent) return
  if (!['asleep', 'exited', 'queued'].includes(agent.assess().state) || agent.pid || agent.isLeaving) return
  const { worktree, repository, executable } = agent.record
  if (!existsSync(worktree)) throw new Error(`Its folder ${worktree} is gone. Put it back, or kill the agent.`)
  // Without this check, git in that folder could act on a repository further up.
  if (worktree !== repository && !existsSync(gitFolder(worktree) ?? ''))
    throw new Error(`${worktree} is no longer a git worktree.`)
  const env = held ?? onSameAccount(agent, callers)
  findExecutable(executable, worktree, env)
  await launch(core, agent, env).catch((error: unknown) => {
    agent.add({ kind: 'slept', at: Date.now() })
    throw error
  })
}

import { cpSync, existsSync, mkdirSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import { instructionsOf } from '../agents/briefing'
import { chooseProgram, type ProgramRequest } from '../agents/choose-program'
import type { AgentRecord } from '../agents/record'
import type { Call } from '../commands/command'
import type { Config } from '../config/schema'
import { claudeFolder } from '../programs/claude/own-settings'
import type { Program } from '../programs/program'
import { programFor } from '../programs/registry'
import type { Project } from '../projects/project'
import { isShell } from '../prompts/hold'
import { clip } from '../prompts/quote'
import { readText } from '../system/files'
import { getDefinition, type Kind, type Place } from './library'
import { parseRole, powersOf, roleLimits, type Role, type RoleLimits } from './role'

const MAX_NOTES_BYTES = 20_000
const MAX_MEMORY_BYTES = 16_000

export const ROLES: Kind<Role> = {
  noun: 'role',
  extensions: ['md'],
  inProject: '.claude/agents',
  inClaude: ['roles', 'agents'],
  parse: parseRole,
  powersOf,
}

const HOUSE_RULES = `You are one of many agents that Muster runs for one person.
- Spend little: read only what you need, never poll or sleep for CI, and stop after three failed tries at one problem.
- The user sees the end of your turn. Only for something that cannot wait, use Muster's "notify" tool.
- Work only in your own folder. A task from a team is finished only when you call the "handoff" tool.`

type Casting = ReturnType<typeof chooseProgram> & Pick<AgentRecord, 'role' | 'memory' | 'instructions'>

/** Settles what an agent runs and is told. What the caller asks for wins over the role, and that over the project. */
export function cast(
  place: Place & { project: Project },
  request: ProgramRequest & { role?: string; follow?: string },
  call: Pick<Call, 'cwd' | 'note'>,
): Casting {
  const { project, env } = place
  const config = place.config.current
  const found = request.role ? getDefinition(ROLES, place, request.role) : null
  // A follower shares the folder in which another works.
  const role = found && request.follow ? { ...found, writes: [] } : found
  const usual = {
    program: project.program ?? config.program,
    model: project.model ?? config.model,
    permissionMode: project.permissionMode,
  }
  const [command] = request.command ?? []
  const cwd = command && existsSync(join(project.path, command)) ? project.path : call.cwd
  const wishes = role && !command ? withRole(config, request, role, usual.program) : request
  const choice = chooseProgram(config, usual, wishes, env, cwd)
  if (request.duty) return choice
  const casting = { ...choice, ...layersFor(place, role) }
  const program = programFor(config, choice)
  if (!role) return casting
  for (const note of shortfallsOf(role, program, choice.program)) call.note(note)
  if (program.hasTools || isShell(choice)) return casting
  return { ...casting, prompt: [instructionsOf(casting), choice.prompt ?? 'Wait for your first task.'].join('\n\n') }
}

function withRole(config: Config, request: ProgramRequest, role: Role, usual: string): ProgramRequest {
  const program = request.program ?? role.program ?? usual
  const adapterOf = (name: string): Program => programFor(config, { program: name, command: null })
  // A role that names no program is Claude Code's, and its model means nothing to another.
  const isItsProgram = program === role.program || adapterOf(program) === adapterOf(role.program ?? 'claude')
  const model = isItsProgram && role.model !== 'inherit' ? role.model : undefined
  const mode = role.permissionMode === 'default' ? 'manual' : role.permissionMode
  return { ...request, program, model: request.model ?? model, permissionMode: request.permissionMode ?? mode }
}

/** Where the program leaves a part of the role to the agent's good will. */
function shortfallsOf(role: Role, program: Program, name: string): string[] {
  const { name: _, verify: __, ...limits } = roleLimits.parse(role)
  // Muster counts the turns itself, wherever it sees the model's replies.
  const enforced = [...(program.enforces?.(limits) ?? []), (program.readTranscript ?? program.readHook) && 'maxTurns']
  const unenforced = (Object.keys(limits) as (keyof typeof limits)[]).filter(
    (limit) => limits[limit] !== undefined && !enforced.includes(limit),
  )
  return [
    unenforced.length > 0 && `${name} cannot enforce these limits of the role ${role.name}: ${unenforced.join(', ')}.`,
    role.ignored.length > 0 && `Muster does not apply these keys of the role ${role.name}: ${role.ignored.join(', ')}.`,
  ].filter((note) => typeof note === 'string')
}

export function notesPath(home: string, project: string): string {
  return join(home, 'notes', `${project}.md`)
}

/** The parts of an agent's record that hold its role and all that it is told beside its prompt. */
function layersFor(
  place: Place & { project: Project },
  role: (Role & { path: string }) | null,
): Pick<AgentRecord, 'role' | 'memory' | 'instructions'> {
  const notes = notesPath(place.home, place.project.name)
  const memory = role?.memory && memoryOf(place, role)
  const remembered = memory && clip(readText(join(memory, 'MEMORY.md'))?.trim() || '(empty)', MAX_MEMORY_BYTES)
  const layers = [
    { source: notes, text: clip(readText(notes)?.trim() ?? '', MAX_NOTES_BYTES) },
    { source: "Muster's house rules", text: HOUSE_RULES },
    { source: role?.path ?? '', text: role ? [role.brief, ...limitsInWords(role)].join('\n\n').trim() : '' },
    {
      source: memory ?? '',
      text: memory
        ? `${memory} is the memory that all agents of your role share. Keep lasting lessons there, with a short index in MEMORY.md. It now says:\n\n${remembered}`
        : '',
    },
  ]
  const instructions = layers
    .filter(({ text }) => text)
    .map(({ source, text }) => ({ source, text: text.replaceAll('\0', '') }))
  return { role: role ? roleLimits.parse(role) : undefined, memory, instructions }
}

function limitsInWords({ writes }: RoleLimits): string[] {
  if (!writes) return []
  return [
    writes.length > 0
      ? `You may write only these paths: ${writes.join(', ')}`
      : 'You may change no file in your folder.',
  ]
}

/** It begins as a copy of what Claude Code's subagent of that name has remembered. */
function memoryOf({ home, project, env }: Place & { project: Project }, { name, memory }: Role): string {
  const safe = name.replace(/[^\p{L}\p{N}_-]/gu, '-')
  const folder = join(realpathSync(home), 'memory', memory === 'user' ? '_all' : project.name, safe)
  const claude = memory === 'user' ? claudeFolder(env) : join(project.path, '.claude')
  const earlier = join(claude, memory === 'local' ? 'agent-memory-local' : 'agent-memory', safe)
  // A link in a repository could lead anywhere.
  const filter = (path: string): boolean => existsSync(path) && (memory === 'user' || realpathSync(path) === path)
  if (!existsSync(folder) && existsSync(earlier))
    cpSync(earlier, folder, { recursive: true, dereference: true, filter })
  mkdirSync(folder, { recursive: true })
  return folder
}

import { homedir } from 'node:os'
import type { Environment } from '../../shared/core-protocol'
import type { Adapter, Config } from '../config/schema'
import { claude } from './claude/claude'
import { codex } from './codex/codex'
import { gemini } from './gemini/gemini'
import { opencode } from './opencode/opencode'
import { plainProgram } from './plain'
import type { Program } from './program'

const ADAPTERS = new Map<string, Program>(
  Object.entries({ claude, codex, gemini, opencode } satisfies Record<Adapter, Program>),
)

interface Named {
  program: string
  command: string[] | null
}

export function programNames(config: Config): string[] {
  return [...new Set([...ADAPTERS.keys(), ...Object.keys(config.programs)])]
}

/** An agent that was given a whole command line runs exactly that, whatever the command is called. */
export function programFor(config: Config, { program, command }: Named): Program {
  if (command) return plainProgram(program)
  const settings = config.programs[program]
  return ADAPTERS.get(settings?.adapter ?? program.toLowerCase()) ?? plainProgram(program, settings)
}

/** Adds the variables that config.yaml sets for the program. */
export function programEnvironment(config: Config, { program, command }: Named, base: Environment): Environment {
  const own = Object.entries((!command && config.programs[program]?.env) || {})
  const expand = (value: string): string => value.replace(/^~(?=$|\/)/, () => base.HOME ?? homedir())
  return { ...base, ...Object.fromEntries(own.map(([variable, value]) => [variable, expand(value)])) }
}

import type { Config } from '../config/schema'
import { claude } from './claude/claude'
import { plainProgram } from './plain'
import type { Program } from './program'

const ADAPTERS = new Map<string, Program>([['claude', claude]])

export function programNames(config: Config): string[] {
  return [...new Set([...ADAPTERS.keys(), ...Object.keys(config.programs)])]
}

/** An agent that was given a whole command line runs exactly that, whatever the command is called. */
export function programFor(config: Config, agent: { program: string; command: string[] | null }): Program {
  if (agent.command) return plainProgram(agent.program)
  return ADAPTERS.get(agent.program) ?? plainProgram(agent.program, config.programs[agent.program])
}

import type { ProgramSettings } from '../config/schema'
import { UsageError } from '../errors'
import type { Program } from './program'

/** Any command. All that Muster knows of it is what config.yaml says and what it prints. */
export function plainProgram(name: string, settings: Partial<ProgramSettings> = {}): Program {
  const fill = (part: 'prompt' | 'model', value: string | null): string[] => {
    if (value === null) return []
    const template = settings[`${part}Args`]
    if (!template)
      throw new UsageError(
        `Muster does not know how to give ${name} a ${part}. Set programs.${name}.${part}Args in config.yaml.`,
      )
    return template.map((arg) => arg.replaceAll(`{${part}}`, () => value))
  }
  return {
    reportsState: false,
    launch: ({ prompt, model }) => ({ args: [...fill('model', model), ...fill('prompt', prompt)], facts: [] }),
  }
}

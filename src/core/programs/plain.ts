import { MAX_LINE_BYTES } from '../../shared/node/platform'
import type { ProgramSettings } from '../config/schema'
import { UsageError } from '../errors'
import { bracketed } from '../prompts/text'
import { readMenu } from './menu'
import type { Input, Program } from './program'

// A menu further up than this, with its frame and hints, has been answered.
const MENU_ROWS = 12

/** Muster knows no input box of its own, so a draft is whatever the user has typed since their last Enter. */
const input: Input = {
  draft({ rows, lineOpen }) {
    if (readMenu(rows.filter(Boolean).slice(-MENU_ROWS)).length > 0) return null
    return lineOpen ? '…' : ''
  },
  paste({ text }, { bracketedPaste }) {
    if (bracketedPaste) return { text: bracketed(text), enterAfterMs: 0 }
    if (text.split('\n').some((line) => Buffer.byteLength(line) > MAX_LINE_BYTES)) {
      throw new Error(`its terminal would cut a line of more than ${MAX_LINE_BYTES} bytes, so nothing was typed`)
    }
    return { text: text.replace(/\n$/, ''), enterAfterMs: 0 }
  },
}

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
    input,
    takesPrompt: settings.promptArgs !== undefined,
    reportsState: false,
    confirmsPrompts: false,
    launch: ({ prompt, model, resume }) => ({
      args: [...(resume ? (settings.resumeArgs ?? []) : []), ...fill('model', model), ...fill('prompt', prompt)],
      facts: [],
    }),
  }
}

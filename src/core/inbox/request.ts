import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { z } from 'zod'
import type { Request } from '../../shared/agent'
import { oneLine, spellOut } from '../../shared/text'
import type { FactOf } from '../attention/facts'

// A larger one would weigh on every board. It is read in the terminal.
const MAX_CHARACTERS = 200_000
const PATCH = /^(apply_patch <<\S+\n)?\*\*\* Begin Patch\n/

// The model's own words about a command. They differ between agents, and do not change what runs.
const REMARKS = new Map(Object.entries({ Bash: 'description', exec_command: 'justification' }))

const question = z.object({
  question: z.string(),
  multiSelect: z.boolean().optional(),
  options: z.array(z.object({ label: z.string(), description: z.string().default('') })),
})

/** One request for each page of a dialog of questions. */
export function questionFacts(call: Omit<FactOf<'request'>, 'line'>): FactOf<'request'>[] {
  return (z.array(question).safeParse(call.input.questions).data ?? []).map((input) => {
    const line = `${input.question} (${input.options.map(({ label }) => label).join(' · ')})`
    return { ...call, tool: 'question', input, line }
  })
}

/** The files of a patch in Codex's format. Null for any other text. */
export function patchedFiles(text: string): string[] | null {
  return PATCH.test(text) ? (text.match(/(?<=^\*\*\* (?:\w+ File|Move to): ).+/gm) ?? []) : null
}

const described = new WeakMap<FactOf<'request'>, Request | null>()

export function describeRequest(fact: FactOf<'request'>, worktree: string): Request | null {
  if (!described.has(fact)) described.set(fact, describe(fact, worktree))
  return described.get(fact) ?? null
}

function describe({ tool, input, cwd }: FactOf<'request'>, worktree: string): Request | null {
  const replaces =
    tool === 'Write' && typeof input.file_path === 'string' && existsSync(resolve(cwd ?? worktree, input.file_path))
  const effect = Object.fromEntries(Object.entries(input).filter(([key]) => key !== REMARKS.get(tool)))
  const whole = JSON.stringify([tool, cwd ?? worktree, effect, replaces], (_key, value: unknown) =>
    value && typeof value === 'object' && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  )
  if (JSON.stringify(input).length > MAX_CHARACTERS) return null
  // JSON holds no bare NUL, so no input can pass for the worktree's mark.
  const own = new RegExp(`(?<=["' =])${RegExp.escape(JSON.stringify(worktree).slice(1, -1))}(?=[/"' ;\\\\])`, 'g')
  const id = createHash('sha256').update(whole.replace(own, '\0')).digest('hex').slice(0, 32)
  const asked = tool === 'question' ? question.safeParse(input).data : undefined
  if (asked) {
    const options = asked.options.map(({ label, description }) => ({
      label: spellOut(label),
      description: spellOut(description),
    }))
    return { id, tool, title: spellOut(asked.question), parts: [], options: asked.multiSelect ? [] : options }
  }
  const inside = (path: string): string => (path.startsWith(`${worktree}/`) ? path.slice(worktree.length + 1) : path)
  const { title, text, isDiff = false, rest } = mainPart(tool, input, inside)
  const fields = [...Object.entries(rest), ...(cwd && cwd !== worktree ? [['runs in', inside(cwd)] as const] : [])]
  if (replaces) fields.push(['replaces', 'all that the file holds now'])
  const parts = fields.map(([name, value]) => ({
    name: oneLine(spellOut(name), Infinity),
    text: spellOut(typeof value === 'string' ? value : JSON.stringify(value, null, 2)),
    isDiff: false,
  }))
  return {
    id,
    tool: spellOut(tool),
    title: oneLine(spellOut(replaces ? title.replace('Write', 'Overwrite') : title), 120),
    parts: text === undefined ? parts : [{ name: null, text: spellOut(text), isDiff }, ...parts],
    options: [],
  }
}

type Input = Record<string, unknown>

/** The command or the edit, and the fields that it leaves out. */
function mainPart(
  tool: string,
  input: Input,
  inside: (path: string) => string,
): { title: string; text?: string; isDiff?: boolean; rest: Input } {
  const without = (...keys: string[]): Input =>
    Object.fromEntries(Object.entries(input).filter(([key]) => !keys.includes(key)))
  const key = new Map(Object.entries({ Bash: 'command', exec_command: 'cmd', apply_patch: 'input' })).get(tool) ?? ''
  const { [key]: command, file_path: path, content, old_string: before, new_string: after } = input
  if (key && typeof command === 'string') {
    const files = patchedFiles(command)
    // Anything after a patch is a command too, which the title must not hide.
    const isPatch = files !== null && /\n\*\*\* End Patch(\n\w+)?\n?$/.test(command)
    const title = isPatch ? `Edit ${files.map(inside).join(', ')}` : command
    return { title, text: command, isDiff: isPatch, rest: without(key) }
  }
  const edit = (file: string, lines: string[], ...keys: string[]): ReturnType<typeof mainPart> => ({
    title: `${tool} ${inside(file)}`,
    text: lines.join('\n'),
    isDiff: true,
    rest: { file_path: inside(file), ...without('file_path', ...keys) },
  })
  if (tool === 'Write' && typeof path === 'string' && typeof content === 'string')
    return edit(path, marked('+', content.replace(/\n$/, '').split('\n')), 'content')
  if (tool === 'Edit' && typeof path === 'string' && typeof before === 'string' && typeof after === 'string')
    return edit(path, diff(before.split('\n'), after.split('\n')), 'old_string', 'new_string')
  return { title: tool.replace(/^mcp__(.+?)__(.+)/, '$1: $2'), rest: input }
}

function marked(mark: string, lines: string[]): string[] {
  return lines.map((line) => mark + line)
}

/** One hunk, with the lines that both begin and end with as its context. */
function diff(before: string[], after: string[]): string[] {
  const most = Math.min(before.length, after.length)
  let [head, tail] = [0, 0]
  while (head < most && before[head] === after[head]) head++
  while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++
  return [
    ...marked(' ', before.slice(0, head)),
    ...marked('-', before.slice(head, before.length - tail)),
    ...marked('+', after.slice(head, after.length - tail)),
    ...marked(' ', before.slice(before.length - tail)),
  ]
}

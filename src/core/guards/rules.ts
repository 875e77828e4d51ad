import { basename } from 'node:path'
import type { Rule } from './settings'
import { wordsIn, type Step } from './shell'
import { fits } from './wildcard'

/** What a PreToolUse hook of Claude Code or Codex is given. */
export interface ToolCall {
  tool_name: string
  tool_input: Record<string, unknown>
  cwd: string
  permission_mode?: string
}

/** There is no "allow": Muster never answers a permission. */
export interface Verdict {
  decision: 'deny' | 'ask'
  reason: string
}

export function applies(rule: Rule, call: ToolCall, steps: Step[]): boolean {
  if (!rule.tool) return steps.some((step) => runs(rule, step))
  const given = fieldsOf(call.tool_input)
  return (
    fits(rule.tool, call.tool_name) &&
    Object.entries(rule.args ?? {}).every(([key, value]) =>
      given.some(([name, text]) => fits(key, name) && fits(value, text)),
    )
  )
}

/** The rule's first word is the command. Its others must come in that order, with anything between them. */
export function runs({ command = '', unless = [] }: Rule, step: Step): boolean {
  const [name = '', ...words] = wordsIn(step)
  const [program = '', ...wanted] = command.split(/\s+/)
  const found = words.reduce(
    (count, word) => count + Number(count < wanted.length && fits(wanted[count] ?? '', word)),
    0,
  )
  const isExempt = unless.some((pattern) => words.some((word) => fits(pattern, word)))
  return name !== '' && fits(basename(program), name) && found === wanted.length && !isExempt
}

export function isProtected(protect: string[], branch: string): boolean {
  return protect.some((pattern) => fits(pattern, branch.replace(/^refs\/heads\//, '')))
}

/** Each plain value under its dotted name. The items of a list all have the list's name. */
function fieldsOf(value: unknown, name = ''): [string, string][] {
  if (typeof value !== 'object' || value === null) return [[name, String(value)]]
  if (Array.isArray(value)) return value.flatMap((item) => fieldsOf(item, name))
  return Object.entries(value).flatMap(([key, part]) => fieldsOf(part, name ? `${name}.${key}` : key))
}

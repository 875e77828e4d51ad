import { basename } from 'node:path'
import type { FactOf } from '../../attention/facts'
import { questionFacts } from '../../inbox/request'

/** Adds to a call what Claude Code reports of its dialog. */
export function requestFacts(call: Omit<FactOf<'request'>, 'line'>): FactOf<'request'>[] {
  const { tool, input } = call
  if (tool === 'AskUserQuestion') return questionFacts(call)
  if (tool === 'Bash') return [{ ...call, line: `Bash: ${String(input.command)}` }]
  const { file_path: file = input.notebook_path, url, pattern, query, skill } = input
  const hints = [
    /^mcp__.+?__(.+)/.exec(tool)?.[1]?.concat(' (MCP)'),
    typeof file === 'string' && `: ${basename(file)}`,
    typeof url === 'string' && URL.canParse(url) && new URL(url).hostname,
    tool === 'ExitPlanMode' && 'plan',
    pattern ?? query ?? skill,
  ]
  return [{ ...call, line: hints.find((hint) => typeof hint === 'string') || tool, isHint: true }]
}

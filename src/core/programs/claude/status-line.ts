import { z } from 'zod'
import type { Fact } from '../../attention/facts'
import { parseJson } from '../../system/files'
import { STATUS_LINE_FILE } from '../program'
import { ownSettings } from './own-settings'

const KEEP = `"$MUSTER_HOME/agents/$MUSTER_AGENT/${STATUS_LINE_FILE}"`
const WINDOW_MINUTES: Record<string, number> = { five_hour: 300, seven_day: 10_080 }

const settings = z.object({ statusLine: z.looseObject({ command: z.string() }) })

/** Its input is the only source of Claude Code's own cost and quota. This one replaces the user's, and so runs that too. */
export function statusLine(cwd: string, configFolder: string): object {
  const own = ownSettings(settings, cwd, configFolder)?.statusLine
  const keep = `muster_input=$(cat); printf '%s\\n' "$muster_input" >${KEEP}`
  const command = own ? `${keep}; printf '%s\\n' "$muster_input" | (\n${own.command}\n)` : keep
  return { ...own, type: 'command', command }
}

const input = z.object({
  session_id: z.string(),
  model: z.object({ id: z.string(), display_name: z.string() }),
  cost: z.object({ total_cost_usd: z.number() }),
  rate_limits: z
    .record(
      z.string(),
      z.object({ used_percentage: z.number(), resets_at: z.number().nullish() }).nullable().catch(null),
    )
    .catch({}),
})

export function readStatusLine(text: string, at: number): Fact[] {
  const given = parseJson(input, text)
  if (!given) return []
  const windows = Object.entries(WINDOW_MINUTES).flatMap(([name, minutes]) => {
    const used = given.rate_limits[name]
    return used
      ? { minutes, usedPercent: used.used_percentage, resetsAt: used.resets_at ? used.resets_at * 1000 : null }
      : []
  })
  const facts: Fact[] = windows.length > 0 ? [{ kind: 'quota', at, windows }] : []
  // For a model that it has no name for, Claude Code guesses a price.
  if (given.model.display_name === given.model.id) return facts
  return [...facts, { kind: 'spent', at, conversation: given.session_id, usd: given.cost.total_cost_usd }]
}

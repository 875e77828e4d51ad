import { oneLine } from '../../shared/text'
import type { Core } from '../core'
import type { Check } from '../github/checks'
import { readJobLog } from '../github/job-log'
import type { Remark } from '../github/remarks'
import { clip, quote, quoteVerbatim } from '../prompts/quote'
import { fillTemplate } from '../prompts/templates'
import { isTrusted, type Cause } from './causes'
import type { Tracked } from './pulls'

// Jobs of one matrix mostly fail alike.
const MAX_LOGS = 3
const MAX_LOG_BYTES = 12_000
const MAX_BYTES = 90_000

/** The prompt for a cause. */
export async function promptFor(core: Core, tracked: Tracked, cause: Cause): Promise<string> {
  const { number, url, branch, base } = tracked.pull
  const config = core.config.current
  const values = { pr: `#${number}`, url, branch: oneLine(branch), base: oneLine(base) }
  const fill = (more: Record<string, string>): string =>
    fillTemplate(config, config.projects[tracked.project], cause.kind, { ...values, ...more })
  switch (cause.kind) {
    case 'conflict':
      return fill({})
    case 'check':
      return fill({ checks: joined(await describeChecks(core, tracked, cause.checks)) })
    case 'review':
      return fill({ comments: joined(describeRemarks(tracked, cause.remarks, config.github.bots)) })
  }
}

function joined(parts: string[]): string {
  return clip(parts.join('\n\n'), MAX_BYTES)
}

async function describeChecks({ services }: Core, { pull }: Tracked, checks: Check[]): Promise<string[]> {
  const parts: string[] = []
  for (const [place, { name, title, url, job }] of checks.entries()) {
    const log =
      job && place < MAX_LOGS && (await readJobLog(services.github(pull.repository.host), pull.repository, job))
    // The error is at the end.
    const lines = [
      oneLine(`Failed: ${[name, title ?? [], url ?? []].flat().join(' · ')}`, 600),
      log ? log.slice(-MAX_LOG_BYTES) : [],
    ]
    parts.push(quoteVerbatim(lines.flat().join('\n'), 4 * MAX_LOG_BYTES))
  }
  return parts
}

/** A reply comes with what trusted people wrote before it in its thread. */
function describeRemarks({ remarks: all }: Tracked, chosen: Remark[], bots: string[]): string[] {
  const threads = new Set(chosen.flatMap(({ thread }) => thread ?? []))
  const words = ({ author, body }: Remark): string => `${author ?? 'A deleted account'} wrote:\n${quote(body)}`
  return [
    ...chosen.filter(({ thread }) => !thread).map(words),
    ...[...threads].map((thread) => {
      const said = all.filter((each) => each.thread === thread && (chosen.includes(each) || isTrusted(each, bots)))
      return [`Thread ${thread}, at:`, quoteVerbatim(said[0]?.place ?? '', MAX_LOG_BYTES), ...said.map(words)].join(
        '\n',
      )
    }),
  ]
}

import { oneLine } from '../../shared/text'
import type { Agent } from '../agents/agent'
import type { Core } from '../core'
import { gitLine, PLAIN_DIFF } from '../git/git'
import { findProject } from '../projects/project'
import { react } from '../prompts/automatic'
import { quoteVerbatim } from '../prompts/quote'
import { fetchBase } from './base'
import { sweep } from './sweep'

const MAX_DIFF_BYTES = 40_000
const MAX_FILES = 200

function updatePrompt(base: string, because: string): string {
  return `${because} Commit your work, then fetch and merge the latest ${base}. Resolve each conflict so that the intent of both sides is kept, and test.`
}

export function landedPrompt(base: string, { name }: Agent): string {
  return updatePrompt(base, `The work of ${name} has landed.`)
}

export function describeBase({ radars }: Core, { name, record }: Agent, base: string): string {
  const meeting = radars.get(record.project ?? '')?.meetings.find(({ agents: [a, b] }) => a === name && !b)
  const files = meeting?.files.slice(0, MAX_FILES).join(', ')
  return updatePrompt(
    base,
    files ? `Your work conflicts with ${base} in ${oneLine(files, 1000)}.` : `Bring your work up to date with ${base}.`,
  )
}

function landedAt({ knowledge }: Agent): number {
  const { pull, landed } = knowledge.latest
  return Math.max(pull?.state === 'merged' ? pull.at : 0, landed?.at ?? 0)
}

/** And has done nothing since, so there is no landing to wait for. */
export function hasLanded({ radars }: Core, agent: Agent): boolean {
  return landedAt(agent) > 0 && !radars.get(agent.record.project ?? '')?.sides.get(agent.name)?.touched.size
}

/** What the other has changed in the files that both touch. */
export async function describeRival({ radars }: Core, agent: Agent, other: Agent): Promise<string> {
  const radar = radars.get(agent.record.project ?? '')
  const meeting = radar?.meetings.find(({ agents }) => agents.includes(agent.name) && agents.includes(other.name))
  const side = radar?.sides.get(other.name)
  if (!meeting || !side || agent === other) throw new Error(`${agent.name} and ${other.name} change no file in common.`)
  const paths = new Set([
    ...meeting.trial.messages.flatMap((each) => each.paths),
    ...meeting.files,
    ...meeting.overlaps,
  ])
  const diffing = ['--literal-pathspecs', 'diff', ...PLAIN_DIFF, side.start, side.commit]
  const diff = await gitLine(meeting.repo, [...diffing, '--', ...[...paths].slice(0, MAX_FILES)])
  return `The agent ${other.name} is changing files that you change too${meeting.files.length > 0 ? ', and git cannot merge the two' : ''}. Its changes to them are quoted below. Where you can, shape yours so that both merge. Do not copy its work.\n\n${quoteVerbatim(diff, MAX_DIFF_BYTES)}`
}

const announced = new WeakMap<Agent, number>()

/** Once an agent's work has landed, the base has moved, and those who were to wait for that are told. */
export function noticeLanding(core: Core, agent: Agent): void {
  const { pull } = agent.knowledge.latest
  const at = landedAt(agent)
  if (at <= (announced.get(agent) ?? 0)) return
  announced.set(agent, at)
  const project = agent.record.project ?? ''
  const base = core.config.current.projects[project]?.base ?? 'base'
  for (const waiter of core.fleet.all) {
    const since = waiter.knowledge.awaited.get(agent.name) ?? Infinity
    const cause = `landed ${agent.name} ${since}`
    if (since > at || waiter.knowledge.handled.has(cause)) continue
    react(waiter, landedPrompt(base, agent), { causes: [cause], byHand: true })
  }
  // A core that has just started has no radar yet, so it fetches nothing for old merges.
  if (pull?.state === 'merged' && core.radars.get(project)?.sides.size && core.config.current.projects[project])
    fetchBase(findProject(core.config.current, project))
      .then(() => sweep(core, []))
      .catch(console.error)
}

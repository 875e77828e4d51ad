import { messageOf } from '../../shared/text'
import type { Agent } from '../agents/agent'
import { nextNames } from '../agents/allocate'
import { chooseProgram, passOnTrust } from '../agents/choose-program'
import { environmentOf } from '../agents/environment'
import { startAgent } from '../agents/start'
import { waitForStates } from '../agents/wait'
import { workOf, type Work } from '../agents/work'
import { byMuster, killAgents } from '../archive/kill'
import type { FactOf } from '../attention/facts'
import type { Core } from '../core'
import { gitLine, PLAIN_DIFF } from '../git/git'
import { snapshotTree } from '../git/snapshot'
import { forgeOf } from '../github/remotes'
import { callUser, isFree, react, whyNotAutomatic } from '../prompts/automatic'
import { isShell } from '../prompts/hold'
import { quote, quoteVerbatim } from '../prompts/quote'
import { fillTemplate } from '../prompts/templates'
import { createPull } from './create'

const MAX_DIFF_BYTES = 80_000
const MAX_FINDINGS_BYTES = 30_000
const VERDICT = /^[ \t*_`#]*VERDICT:[\s*_`]*(PASS|CHANGES)\W*$/gim

type Review = Pick<FactOf<'review'>, 'verdict' | 'text'>

const running = new WeakMap<Agent, Promise<Review>>()

/** Starts a review if the project's review loop is waiting for one. */
export function reviewIfDue(core: Core, agent: Agent): void {
  if (agent.awaitsReview() && isFree(agent) && !running.has(agent)) void review(core, agent, false)
}

/** Has a second program review the agent's changes, and acts on its verdict. Never rejects. */
export function review(core: Core, agent: Agent, byHand: boolean): Promise<Review> {
  const turn = agent.knowledge.turns.at(-1)?.from ?? 0
  const reviewing =
    running.get(agent) ??
    reviewAndAct(core, agent, byHand)
      .catch((error: unknown): Review => ({ verdict: 'failed', text: messageOf(error) }))
      .then((outcome) => {
        running.delete(agent)
        if (!core.fleet.has(agent)) return outcome
        if (outcome.verdict === 'failed' && !byHand)
          callUser(agent, { cause: `review ${turn}`, reason: 'pr', text: `The review failed: ${outcome.text}` })
        agent.add({ kind: 'review', at: Date.now(), turn, ...outcome })
        return outcome
      })
  running.set(agent, reviewing)
  return reviewing
}

async function reviewAndAct(core: Core, agent: Agent, byHand: boolean): Promise<Review> {
  const work = await workOf(core, agent, await environmentOf(core, agent))
  const { checkout, project, start } = work
  const tree = await snapshotTree(checkout)
  const cause = `review ${tree}`
  const diff = await gitLine(checkout, ['diff', ...PLAIN_DIFF, start, tree])
  if (!diff) return { verdict: 'skipped', text: `${agent.name} has no changes.` }
  if (!byHand && agent.knowledge.handled.has(cause)) return { verdict: 'skipped', text: 'Nothing has changed.' }
  const config = core.config.current
  const task = quote(agent.record.prompt ?? agent.knowledge.firstPrompt ?? 'Not known.')
  const prompt = fillTemplate(config, project, 'reviewer', { start, task, diff: quoteVerbatim(diff, MAX_DIFF_BYTES) })
  const answer = await askReviewer(core, agent, work, prompt, `${agent.name} ${cause}`)
  const verdict = [...answer.matchAll(VERDICT)].at(-1)?.[1]?.toUpperCase()
  const text = answer.replace(VERDICT, '').trim()
  if (!verdict) return { verdict: 'failed', text: `The reviewer gave no verdict: ${text}` }
  if ((await snapshotTree(checkout)) !== tree)
    return { verdict: 'skipped', text: 'The work changed during the review.' }
  if (verdict === 'CHANGES') {
    const refusal = !byHand && whyNotAutomatic(config, agent)
    const findings = fillTemplate(config, project, 'findings', { findings: quote(text, MAX_FINDINGS_BYTES) })
    if (!refusal && !isShell(agent.record)) react(agent, findings, { causes: [cause], byHand })
    else
      callUser(agent, {
        cause,
        reason: 'pr',
        text: `The reviewer asks for changes, but ${refusal || 'it is a shell'}: ${text}`,
      })
    return { verdict: 'changes', text }
  }
  agent.add({ kind: 'handled', at: Date.now(), causes: [cause] })
  // Its first prompt told it to leave this step to Muster.
  if (!byHand && agent.knowledge.latest.ticket && work.uncommitted.length === 0 && (await forgeOf(project)))
    await createPull(core, agent, {}, { env: checkout.env, note() {} })
  return { verdict: 'pass', text }
}

/** The reviewer is an agent like any other, but read-only, in the same folder. One that outlived a core is found again. */
async function askReviewer(core: Core, agent: Agent, work: Work, prompt: string, request: string): Promise<string> {
  const { fleet, config, home } = core
  const { project, checkout } = work
  const usual = { program: project.reviewer ?? config.current.reviewer }
  const choice = chooseProgram(config.current, usual, { prompt, duty: 'reviewer' }, checkout.env, checkout.cwd)
  if (project.trust) await passOnTrust(config.current, choice, project.path, checkout.env, { note() {} })
  const [name = ''] = nextNames(home, `${agent.name.slice(0, 45)}-review`, 1, () => false)
  const identity = { name, duty: 'reviewer', createdAt: Date.now(), request, start: null, setup: null } as const
  // In the agent's team it would claim tasks, and its role's memory is a folder that it could write.
  const apart = { team: undefined, follows: undefined, memory: undefined, port: fleet.freePort() }
  const reviewer =
    fleet.all.find(({ record }) => record.request === request) ??
    (await startAgent(core, { ...agent.record, ...identity, ...choice, ...apart }, null, checkout.env))
  await waitForStates(fleet, [reviewer.name], ['idle', 'asleep'], new AbortController().signal)
  const failure = reviewer.assess().attention.find(({ reason }) => reason === 'failed')
  const answer = reviewer.knowledge.latest.message?.text ?? ''
  await killAgents(core, [reviewer.name], byMuster())
  if (failure) throw new Error(failure.detail)
  return answer
}

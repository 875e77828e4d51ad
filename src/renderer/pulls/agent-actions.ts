import type { AgentView } from '../../shared/agent'
import { call } from '../bridge'
import { announce, showNote, store } from '../state/store'

const VERDICTS = { pass: 'passed', changes: 'asks for changes', skipped: 'was skipped', failed: 'failed' }

export function hasOwnBranch({ branch, inPlace, duty }: AgentView): boolean {
  return branch !== null && !inPlace && duty === null
}

export async function reviewWork({ name }: AgentView): Promise<void> {
  showNote(`A second program is reviewing the work of ${name}…`)
  const reply = await call('review', { agent: name })
  const { verdict = 'failed', text = '' } = reply.value ?? {}
  announce(reply, `The review of ${name} ${VERDICTS[verdict]}.`, ...(text ? [text] : []))
}

/** An agent that ends up as its project is set follows the project again. */
export async function toggleReactions({ name, project, reactions }: AgentView): Promise<void> {
  const usual = store.getState().board.projects.find((each) => each.name === project)?.reactions
  const wanted = reactions ? 'off' : 'on'
  const reply = await call('reactions', { agent: name, setting: usual === !reactions ? 'project' : wanted })
  announce(reply, `Reactions are ${wanted} for ${name}.`)
}

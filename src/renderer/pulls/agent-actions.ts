import type { AgentView } from '../../shared/agent'
import { call } from '../bridge'
import { announce, store } from '../state/store'

export function hasOwnBranch({ branch, inPlace, duty }: AgentView): boolean {
  return branch !== null && !inPlace && duty === null
}

export async function reviewWork({ name }: AgentView): Promise<void> {
  announce(await call('review', { agent: name }), `A second program reviews the work of ${name}.`)
}

/** An agent that ends up as its project is set follows the project again. */
export async function toggleReactions({ name, project, reactions }: AgentView): Promise<void> {
  const usual = store.getState().board.projects.find((each) => each.name === project)?.reactions
  const wanted = reactions ? 'off' : 'on'
  const reply = await call('reactions', { agent: name, setting: usual === !reactions ? 'project' : wanted })
  announce(reply, `Reactions are ${wanted} for ${name}.`)
}

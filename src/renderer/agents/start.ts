import type { AgentView } from '../../shared/agent'
import type { ProjectView } from '../../shared/board'
import type { Reply } from '../../shared/core-protocol'
import { saveFirstAnswers } from '../projects/TrustFields'
import { setDraft } from '../state/drafts'
import { goToStarted } from '../state/store'

/** Submits a dialog that starts agents. Its prompt, the draft named `kind`, is kept until one has started. */
export async function startAgents(
  kind: 'spawn' | 'adopt' | 'issues',
  project: ProjectView,
  form: FormData,
  start: () => Promise<Reply<AgentView[]>>,
): Promise<Reply> {
  const refused = await saveFirstAnswers(project, form)
  if (refused) return refused
  const reply = await start()
  const [first] = reply.value ?? []
  if (first) setDraft(kind, null)
  goToStarted(first, kind)
  return reply
}

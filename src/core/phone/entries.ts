import { createHash } from 'node:crypto'
import { headingOf, type InboxEntry } from '../../shared/inbox'
import { entryBody } from '../../shared/rows'
import { oneLine } from '../../shared/text'
import { BODY_CHARACTERS, split } from './pages'
import type { Page, Sent } from './record'

const LABEL_CHARACTERS = 60
const NAMES_CHARACTERS = 200
// A button's data holds 64 bytes.
const KEY_CHARACTERS = 32

const UNSENT = { message: null, further: [], outcome: null, shownOutcome: null }

/** The message for an entry of the inbox. */
export function messageFor(entry: InboxEntry): Sent {
  const { agents, reason, request, task } = entry
  const body = entryBody(entry)
  const isWhole = body.length <= BODY_CHARACTERS
  const buttons = buttonsFor(entry, isWhole)
  const isPermission = reason === 'permission'
  const [first, ...unsent] = split(body.trimEnd(), isPermission ? 1 : undefined)
  const head = [
    `${oneLine(agents.map(({ name }) => name).join(', '), NAMES_CHARACTERS)} · ${headingOf(entry)}`,
    request && isPermission && agents.length === 1 && oneLine(request.tool, LABEL_CHARACTERS),
  ]
  const caveat =
    isPermission && !(request && isWhole) ? '\nNot all of it can be shown here, so allow it at the desk.' : ''
  const waiting = agents.map(({ stamp }) => stamp)
  return {
    ...UNSENT,
    key: createHash('sha256').update(waiting.join()).digest('hex').slice(0, KEY_CHARACTERS),
    page: { head: head.filter(Boolean).join(' · ') + caveat, body: first, isCode: isPermission },
    unsent,
    reason,
    agents,
    request: request?.id || undefined,
    task: task ? { project: task.project, team: task.team, task: task.id, step: task.step } : undefined,
    buttons,
    waiting,
  }
}

function buttonsFor({ reason, request, pull }: InboxEntry, isWhole: boolean): Sent['buttons'] {
  if (reason === 'permission') {
    const deny = { label: 'Deny', outcome: 'Denied', answer: 'deny' }
    return request && isWhole ? [{ label: 'Allow', outcome: 'Allowed', answer: 'allow' }, deny] : [deny]
  }
  if (reason === 'question')
    return (request?.options.slice(0, 9) ?? []).map(({ label: answer }, index) => {
      const label = oneLine(`${index + 1}. ${answer}`, LABEL_CHARACTERS)
      return { label, outcome: `Answered: ${label}`, answer }
    })
  if (pull?.group !== 'ready' || !pull.canMerge) return []
  const commit = pull.head.slice(0, 7)
  return [
    { label: `Merge ${commit}`, outcome: `Merge of ${commit} accepted`, merge: { pr: pull.url, commit: pull.head } },
  ]
}

/** Any other message about one agent, so that a reply to it goes there. */
export function messageAbout(name: string, message: number | null): Sent {
  const page: Page = { head: '', body: '', isCode: false }
  const agents = [{ name, dialog: null, stamp: '', upTo: '' }]
  return { ...UNSENT, message, key: '', page, unsent: [], reason: null, agents, buttons: [], waiting: [] }
}

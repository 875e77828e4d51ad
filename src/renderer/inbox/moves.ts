import { ATTENTION_KINDS } from '../../shared/agent'
import { formatBudget } from '../../shared/cost'
import type { InboxEntry } from '../../shared/inbox'
import { callerName, type TaskView } from '../../shared/teams'
import { call } from '../bridge'
import { foresightMoves } from '../foresight/moves'
import { STEP_LABELS, stepsOf } from '../pulls/steps'
import { TAKE_STEP } from '../pulls/take-step'
import { draftOf, setDraft } from '../state/drafts'
import { goTo, openDialog, openView, store } from '../state/store'
import type { Move, Settle } from './move'

const dismiss: Settle = ({ name, upTo }) => call('seen', { agents: [name], upTo })

/** Once this has worked, the entry is dealt with. */
function thenDismiss(settle: Settle): Settle {
  return async (member) => {
    const reply = await settle(member)
    return reply.failure ? reply : dismiss(member)
  }
}

function answer({ request }: InboxEntry, words: string): Settle {
  return ({ name, dialog }) =>
    call('answer', { agent: name, answer: words, dialog: dialog ?? '', request: request?.id || undefined })
}

function aboutTask({ project, team, id, step }: TaskView): {
  project: string
  team: string
  task: string
  step: number
} {
  return { project, team, task: id, step }
}

export function optionMoves(entry: InboxEntry): Move[] {
  return (entry.request?.options.slice(0, 9) ?? []).map(({ label }, index) => ({
    key: String(index + 1),
    label,
    settle: answer(entry, label),
  }))
}

/** The moves that only this kind of entry has. */
function ownMoves(entry: InboxEntry, name: string): (Move | false)[] {
  const { reason, agents, pull, task, overBudget } = entry
  const all = ['', '', ' both'][agents.length] ?? ` all ${agents.length}`
  if (reason === 'permission')
    return [
      { key: 'A', label: `Allow${all || ' once'}`, isMain: true, settle: answer(entry, 'allow') },
      { key: 'D', label: `Deny${all}`, settle: answer(entry, 'deny') },
    ]
  if (task) {
    const approve: Settle = () => call('task approve', aboutTask(task))
    return [
      task.state === 'approval' && { key: 'A', label: 'Approve', isMain: true, settle: approve },
      { key: 'T', label: 'Show the task', show: () => openDialog({ kind: 'task', task }) },
    ]
  }
  if (overBudget) {
    const { scope, raiseTo } = overBudget
    const label = scope === 'turns' ? `Allow ${raiseTo} more turns` : `Raise to ${formatBudget(raiseTo)}`
    return [
      {
        key: 'B',
        label,
        isMain: true,
        settle: (each) => call('raise', { agent: each.name, limit: scope, to: raiseTo }),
      },
    ]
  }
  const review = { key: 'V', label: 'Review', show: () => openView({ kind: 'review', agent: name }) }
  if (!pull) return [(reason === 'finished' || reason === 'checks') && review]
  const { next } = stepsOf(pull)
  const merge: Settle = () => call('merge', { pr: pull.url, commit: pull.head })
  const fix = thenDismiss(() => call('review-check', { agents: [name] }))
  return [
    next === 'merge' && { key: 'M', label: `Merge ${pull.head.slice(0, 7)}`, isMain: true, settle: merge },
    next === 'fix' && { key: 'F', label: STEP_LABELS.fix, isMain: true, settle: fix },
    next === 'comments' && { key: 'C', label: STEP_LABELS.comments, show: () => TAKE_STEP.comments(pull) },
    review,
  ]
}

export function movesOf(entry: InboxEntry, snoozeMinutes: number): Move[] {
  const name = entry.agents[0]?.name ?? ''
  const snooze: Settle = ({ name: each, upTo }) => call('snooze', { agents: [each], minutes: snoozeMinutes, upTo })
  const isTeam = store.getState().board.teams.map(callerName).includes(name)
  return [
    ...ownMoves(entry, name),
    ...foresightMoves(entry, name).map((move) =>
      'settle' in move ? { ...move, settle: thenDismiss(move.settle) } : move,
    ),
    !ATTENTION_KINDS[entry.reason].stays && { key: 'E', label: 'Dismiss', settle: dismiss },
    !isTeam && { key: 'S', label: 'Snooze', settle: snooze },
    { key: 'O', label: 'Open', show: () => (isTeam ? openView({ kind: 'teams' }) : goTo(name)) },
  ].filter((move) => move !== false)
}

export function takesReply({ reason, task }: InboxEntry): boolean {
  return reason === 'question' || task !== null || !ATTENTION_KINDS[reason].stays
}

export function draftKey({ reason, agents, task }: InboxEntry): string {
  if (task) return `task ${task.project} ${task.id}`
  return `${reason === 'question' ? 'answer' : 'reply'} ${agents[0]?.name}`
}

/** Sends what is in the entry's box, which gets it back if that fails. */
export function sendReply(entry: InboxEntry): Settle {
  const draft = draftKey(entry)
  const text = draftOf(draft)
  const { task } = entry
  const send: Settle = task
    ? () => call('task answer', { ...aboutTask(task), text })
    : entry.reason === 'question'
      ? answer(entry, text.trim())
      : thenDismiss(({ name }) => call('tell', { agent: name, text }))
  return async (member) => {
    setDraft(draft, null)
    const reply = await send(member)
    if (reply.failure) setDraft(draft, text + draftOf(draft))
    return reply
  }
}

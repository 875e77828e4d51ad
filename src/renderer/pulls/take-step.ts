import type { PullView } from '../../shared/pulls'
import { killAgents } from '../archive/kill'
import { bridge, call } from '../bridge'
import { announce, openDialog, report, store } from '../state/store'
import type { Step } from './steps'

/** Each acts on the PR as it was drawn, so a merge is pinned to that head. */
export const TAKE_STEP: Record<Step, (pull: PullView) => unknown> = {
  merge: async ({ url, head }) => report(await call('merge', { pr: url, commit: head })),
  autoMerge: async ({ url, head }) => report(await call('merge', { pr: url, commit: head, auto: true })),
  cancelAutoMerge: async ({ url, head }) => report(await call('merge', { pr: url, commit: head, auto: false })),
  mergeOptions: (pull) => openDialog({ kind: 'merge', pull }),
  comments: (pull) => openDialog({ kind: 'comments', pull }),
  fix: async ({ agent }) => {
    if (!agent) return
    const reply = await call('review-check', { agents: [agent] })
    const receipts = (reply.value ?? []).map(({ delivery, detail }) => detail ?? `The prompt is ${delivery}.`)
    announce(reply, ...receipts)
  },
  start: async ({ project, url }) => {
    const asksFirst = store.getState().board.projects.some(({ name, trust }) => name === project && trust === null)
    if (asksFirst) return openDialog({ kind: 'issues', project, typed: url })
    const reply = await call('spawn', { project, issues: [url] })
    announce(reply, ...(reply.value ?? []).map(({ name }) => `Started ${name}.`))
  },
  archive: ({ agent }) => agent && killAgents([agent]),
  open: ({ url }) => bridge.openLink(url),
}

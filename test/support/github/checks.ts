import type { CheckConclusionState } from '@octokit/graphql-schema'
import { now } from '../graphql-service'
import { newIds } from './basics'

export type StatusOutcome = 'success' | 'failure' | 'pending'
export type CheckOutcome = StatusOutcome | CheckConclusionState

export interface CheckOptions {
  log?: string
  workflow?: string
  /** The app's slug. Only `github-actions` has workflows. */
  app?: string
  title?: string
  summary?: string
  url?: string
}

export type Check = ReturnType<typeof newCheck>

export function newCheck(kind: 'CheckRun' | 'StatusContext', name: string, outcome: CheckOutcome, more: CheckOptions) {
  const { app = 'github-actions', workflow = 'CI' } = more
  return { ...more, ...newIds(kind), kind, name, app, workflow, state: outcome.toUpperCase(), createdAt: now() }
}

/** Without the runs that were run again. */
export function newest(checks: Check[]): Check[] {
  return [...new Map(checks.map((check) => [`${check.kind} ${check.workflow} ${check.name}`, check])).values()]
}

export function passed({ state }: Check): boolean {
  return ['SUCCESS', 'NEUTRAL', 'SKIPPED'].includes(state)
}

export function rollupState(checks: Check[]) {
  const others = newest(checks).filter((check) => !passed(check))
  if (others.length === 0) return 'SUCCESS'
  return others.every(({ state }) => state === 'PENDING') ? 'PENDING' : 'FAILURE'
}

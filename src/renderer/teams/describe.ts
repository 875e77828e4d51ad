import type { TaskState, TaskView } from '../../shared/teams'

export const TASK_STATES: Record<TaskState, string> = {
  waiting: 'Waiting',
  working: 'In work',
  question: 'Asks you',
  blocked: 'Blocked',
  approval: 'Needs approval',
  done: 'Done',
  cancelled: 'Cancelled',
}

export function needsUser({ state }: TaskView): boolean {
  return state === 'question' || state === 'blocked' || state === 'approval'
}

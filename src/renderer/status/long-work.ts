import { createStore } from 'zustand/vanilla'
import type { CommandName } from '../../core/commands/table'

/** The commands that wait for git, the network or a program. */
const DOING: Partial<Record<CommandName, string>> = {
  spawn: 'Starting agents',
  adopt: 'Adopting',
  orchestrator: 'Starting the orchestrator',
  'team start': 'Starting the team',
  'team stop': 'Stopping the team',
  'project add': 'Adding the project',
  'host check': 'Checking the machine',
  'host add': 'Adding the machine',
  upload: 'Sending the file',
  resume: 'Resuming',
  sleep: 'Putting to sleep',
  kill: 'Archiving',
  restore: 'Restoring',
  cleanup: 'Cleaning up',
  'archive empty': 'Emptying the archive',
  'pr create': 'Pushing',
  merge: 'Merging',
  land: 'Landing',
  review: 'Reviewing',
  verify: 'Running the checks',
}

export interface Job {
  doing: string
  since: number
}

/** Those that this window waits for, oldest first. */
export const longWork = createStore<{ jobs: Job[] }>(() => ({ jobs: [] }))

/** Lists a long command until its reply comes, whether or not the dialog that sent it stays open. */
export function track<Reply>(command: string, input: unknown, reply: Promise<Reply>): Promise<Reply> {
  const doing = DOING[command as CommandName]
  if (!doing || (input as { dryRun?: boolean }).dryRun) return reply
  const job = { doing, since: Date.now() }
  longWork.setState(({ jobs }) => ({ jobs: [...jobs, job] }))
  return reply.finally(() => longWork.setState(({ jobs }) => ({ jobs: jobs.filter((each) => each !== job) })))
}

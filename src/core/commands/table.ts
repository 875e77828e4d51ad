import type { z } from 'zod'
import { archiveCommands } from './archive'
import { costCommands } from './cost'
import { diffCommands } from './diff'
import { doctorCommands } from './doctor'
import { foresightCommands } from './foresight'
import { historyCommands } from './history'
import { hostCommands } from './hosts'
import { inboxCommands } from './inbox'
import { lifecycleCommands } from './lifecycle'
import { observeCommands } from './observe'
import { orchestrationCommands } from './orchestration'
import { phoneCommands } from './phone'
import { projectCommands } from './projects'
import { pullCommands } from './pulls'
import { reportCommands } from './report'
import { roleCommands } from './roles'
import { serviceCommands } from './services'
import { settingsCommands } from './settings'
import { talkCommands } from './talk'
import { teamCommands } from './teams'

/** Everything that Muster can do. The CLI and the window add no logic of their own. */
export const commands = {
  ...projectCommands,
  ...hostCommands,
  ...lifecycleCommands,
  ...archiveCommands,
  ...observeCommands,
  ...inboxCommands,
  ...diffCommands,
  ...historyCommands,
  ...talkCommands,
  ...pullCommands,
  ...serviceCommands,
  ...roleCommands,
  ...teamCommands,
  ...costCommands,
  ...foresightCommands,
  ...reportCommands,
  ...orchestrationCommands,
  ...phoneCommands,
  ...settingsCommands,
  ...doctorCommands,
}

export type CommandName = keyof typeof commands
export type CommandInput<Name extends CommandName> = z.input<(typeof commands)[Name]['input']>
export type CommandValue<Name extends CommandName> = Awaited<ReturnType<(typeof commands)[Name]['run']>>

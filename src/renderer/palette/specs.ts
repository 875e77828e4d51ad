import type { CommandSpec } from '../../shared/core-protocol'

/** The command table as JSON, from the build. */
declare const COMMAND_SPECS: string

// These are streams, for a terminal.
const CLI_ONLY = ['attach', 'events']

export const OFFERED_SPECS = (JSON.parse(COMMAND_SPECS) as CommandSpec[]).filter(({ name }) => !CLI_ONLY.includes(name))

import type { CommandInput, CommandName, CommandValue } from '../core/commands/table'
import type { Bridge } from '../shared/bridge'
import type { Reply } from '../shared/core-protocol'
import { track } from './status/long-work'

declare global {
  interface Window {
    muster: Bridge
  }
}

export const bridge = window.muster

export function call<Name extends CommandName>(
  command: Name,
  input: CommandInput<Name>,
): Promise<Reply<CommandValue<Name>>> {
  return track(command, input, bridge.call(command, input)) as Promise<Reply<CommandValue<Name>>>
}

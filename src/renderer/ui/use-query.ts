import { useEffect, useState } from 'react'
import type { CommandInput, CommandName, CommandValue } from '../../core/commands/table'
import type { Reply } from '../../shared/core-protocol'
import { call } from '../bridge'

/** The reply of a read-only command, asked again when its input or `version` changes. The old one stays meanwhile. */
export function useQuery<Name extends CommandName>(
  command: Name,
  input: CommandInput<Name>,
  version?: unknown,
): Reply<CommandValue<Name>> | null {
  const [reply, setReply] = useState<Reply<CommandValue<Name>> | null>(null)
  const asked = JSON.stringify(input)
  useEffect(() => {
    let isLatest = true
    void call(command, JSON.parse(asked) as CommandInput<Name>).then((answer) => isLatest && setReply(answer))
    return () => void (isLatest = false)
  }, [command, asked, version])
  return reply
}

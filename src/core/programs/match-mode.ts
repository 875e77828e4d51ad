import type { PermissionMode } from '../../shared/board'
import { UsageError } from '../errors'

/** A mode without a match is refused, since the nearest one could allow more than the user meant. */
export function matchMode<Own>(
  program: string,
  modes: Partial<Record<PermissionMode, Own>>,
  mode: PermissionMode,
): Own {
  const own = modes[mode]
  if (own !== undefined) return own
  throw new UsageError(
    `${program} has no permission mode that matches ${mode}. It has ${Object.keys(modes).join(', ')}.`,
  )
}

import type { PermissionMode } from '../../../shared/board'

/** Codex's Plan mode cannot be chosen at launch, so `plan` has no match. */
export const MODES = {
  manual: { sandbox: 'read-only', approval: 'on-request', reviewer: 'user' },
  acceptEdits: { sandbox: 'workspace-write', approval: 'on-request', reviewer: 'user' },
  auto: { sandbox: 'workspace-write', approval: 'on-request', reviewer: 'auto_review' },
  dontAsk: { sandbox: 'read-only', approval: 'never', reviewer: 'user' },
  bypassPermissions: { sandbox: 'danger-full-access', approval: 'never', reviewer: 'user' },
} satisfies Partial<Record<PermissionMode, Policy>>

interface Policy {
  sandbox: string
  approval: string
  reviewer: string
}

export function policyOf(mode: string | null): Policy | undefined {
  return Object.entries(MODES).find(([name]) => name === mode)?.[1]
}

/** A policy that is no mode of Muster's goes by the name of its sandbox. */
export function modeOf({ sandbox, approval, reviewer }: Policy): string {
  if (sandbox === MODES.bypassPermissions.sandbox) return 'bypassPermissions'
  const match = Object.entries(MODES).find(
    ([, mode]) => mode.sandbox === sandbox && mode.approval === approval && mode.reviewer === reviewer,
  )
  return match?.[0] ?? sandbox
}

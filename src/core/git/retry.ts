import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '../../shared/text'

// Some commands read every worktree's files, and fail on those that another git is just writing.
const MET_ANOTHER_GIT =
  /failed to read .*commondir|Unable to create .*\.lock|Invalid path .*worktrees|bad object worktrees\//
const MAX_ATTEMPTS = 8
const PAUSE_MS = 25

/** Tries again, after `undo` and an ever longer pause, when git fails only because another git was in its way. */
export async function despiteOtherGits<Result>(
  act: () => Promise<Result>,
  undo?: () => Promise<void>,
): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await act()
    } catch (error) {
      if (attempt === MAX_ATTEMPTS || !MET_ANOTHER_GIT.test(messageOf(error))) throw error
      await undo?.()
      await sleep(attempt * PAUSE_MS)
    }
  }
}

import { mkdirSync, rmdirSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import type { Environment } from '../../../shared/core-protocol'
import { commonFolder, gitFolder } from '../../git/head'
import { parseJson, readText } from '../../system/files'
import { replaceFile } from '../../system/replace-file'

const claudeState = z.looseObject({ projects: z.record(z.string(), z.looseObject({})).optional() })

const STALE_LOCK_MS = 10_000
const LOCK_RETRY_MS = 20

/** A project may itself be a linked worktree, and Claude Code asks about the main one. */
function repositoryOf(project: string): string {
  const own = gitFolder(project)
  const common = own && commonFolder(own)
  if (!common || common === own) return project
  return basename(common) === '.git' ? dirname(common) : common
}

/**
 * Claude Code has no flag for trust. So the user's answer goes where its own dialog would put it, under the lock that
 * it takes itself. Worktrees inherit the trust of their repository.
 */
export async function trustFolder(project: string, env: Environment): Promise<void> {
  const folder = repositoryOf(project)
  const file = join(env.CLAUDE_CONFIG_DIR || (env.HOME ?? homedir()), '.claude.json')
  const read = (): z.output<typeof claudeState> => {
    const state = parseJson(claudeState, readText(file) ?? '{}')
    if (!state) throw new Error(`${file} is not valid JSON.`)
    return state
  }
  if (read().projects?.[folder]?.hasTrustDialogAccepted === true) return
  const lock = `${file}.lock`
  while (!mkdirSync(lock, { recursive: true })) {
    const takenAt = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now()
    if (Math.abs(Date.now() - takenAt) > STALE_LOCK_MS) break
    await sleep(LOCK_RETRY_MS)
  }
  try {
    const state = read()
    state.projects = { ...state.projects, [folder]: { ...state.projects?.[folder], hasTrustDialogAccepted: true } }
    replaceFile(file, JSON.stringify(state, null, 2), { mode: 0o600 })
  } finally {
    rmdirSync(lock)
  }
}

import { homedir } from 'node:os'
import { join } from 'node:path'
import type { z } from 'zod'
import type { Environment } from '../../../shared/core-protocol'
import { parseJson, readText } from '../../system/files'

export function claudeFolder(env: Environment): string {
  return env.CLAUDE_CONFIG_DIR || join(env.HOME ?? homedir(), '.claude')
}

/** The strongest of the user's and the repository's settings files that has this shape. */
export function ownSettings<Shape extends object>(
  schema: z.ZodType<Shape>,
  cwd: string,
  configFolder: string,
): Shape | undefined {
  return [
    join(cwd, '.claude/settings.local.json'),
    join(cwd, '.claude/settings.json'),
    join(configFolder, 'settings.json'),
  ].flatMap((path) => parseJson(schema, readText(path)) ?? [])[0]
}

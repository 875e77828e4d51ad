import { join } from 'node:path'
import type { z } from 'zod'
import { parseJson, readText } from '../../system/files'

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

import { readdirSync, readFileSync } from 'node:fs'
import type { z } from 'zod'
import { nullIfMissing } from '../errors'

/** The text without a byte order mark, or null when there is no such file. */
export function readText(path: string): string | null {
  try {
    return new TextDecoder().decode(readFileSync(path))
  } catch (error) {
    return nullIfMissing(error)
  }
}

export function listFolder(path: string): string[] {
  try {
    return readdirSync(path)
  } catch (error) {
    return nullIfMissing(error) ?? []
  }
}

/** Null for anything that is not JSON of that shape. */
export function parseJson<Schema extends z.ZodType>(
  schema: Schema,
  text: string | Buffer | null,
): z.output<Schema> | null {
  try {
    return schema.safeParse(JSON.parse(String(text))).data ?? null
  } catch {
    return null
  }
}

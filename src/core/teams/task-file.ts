import { extname } from 'node:path'
import type { SchemaOptions } from 'yaml'
import { z } from 'zod'
import { messageOf, oneLine } from '../../shared/text'
import { respelled, splitFrontmatter } from '../config/frontmatter'
import { name } from '../config/schema'
import { parseYaml } from '../config/yaml'
import type { TaskFile } from './steps'

export const MAX_TASK_BYTES = 1_000_000

// The id 007 must not become 7.
const AS_WRITTEN: SchemaOptions = { schema: 'failsafe', customTags: ['null'] }

const word = z.string().trim()

/** 01/02/2027 could be either month, so only ISO dates count. A day lasts until its end. */
const deadline = z
  .string()
  .trim()
  .transform((text) => {
    const [, day = '', time] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d.*))?$/i.exec(text) ?? []
    return z.iso.date().safeParse(day).success ? Date.parse(`${day}T${time?.replace(' ', '') ?? '23:59:59'}`) : NaN
  })
  .pipe(z.number('Must be a date such as 2027-06-30, or 2027-06-30 14:00'))

const blankAsMissing = <Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema> | undefined> =>
  z.preprocess((value) => (value === '' || value === null ? undefined : value), schema.optional())

const shape = z.object({
  task_id: blankAsMissing(word.pipe(name)),
  agent: blankAsMissing(word),
  deadline: blankAsMissing(deadline),
  depends_on: blankAsMissing(z.union([z.array(word), word.transform((text) => text.match(/[^\s,]+/g) ?? [])])),
  title: word.optional().catch(undefined),
  topic: word.optional().catch(undefined),
  task: word.optional().catch(undefined),
})
const KEYS = Object.keys(shape.shape)
const fields = z.preprocess((value) => respelled(value, KEYS), shape)

export function isText(decoded: string): boolean {
  return !decoded.includes('\0') && !decoded.includes('\uFFFD')
}

/** Text, Markdown with or without frontmatter, or JSON. The whole file is passed on, so no field is lost. */
export function readTaskFile(file: string, text: string): TaskFile & { id?: string } {
  const plain = { file, text, title: file, dependsOn: [] }
  try {
    if (!isText(text)) throw new Error(`${file} is not UTF-8 text.`)
    const isJson = extname(file).toLowerCase() === '.json'
    if (isJson) assertIsJson(file, text)
    const { head, body } = isJson ? { head: text, body: '' } : splitFrontmatter(text, KEYS)
    // JSON is YAML too, whose reader names the line of a wrong field.
    const found = parseYaml(fields, head ?? '', file, AS_WRITTEN)
    const heading = body.split('\n', 1)[0]?.replace(/^#+\s*/, '')
    return {
      ...plain,
      id: found.task_id,
      title: oneLine(found.title || found.topic || found.task || heading || file, 120),
      assignee: found.agent,
      deadline: found.deadline,
      dependsOn: found.depends_on ?? [],
    }
  } catch (error) {
    return { ...plain, fault: messageOf(error) }
  }
}

function assertIsJson(file: string, text: string): void {
  try {
    JSON.parse(text)
  } catch (error) {
    throw new Error(`${file} is not JSON: ${messageOf(error)}`, { cause: error })
  }
}

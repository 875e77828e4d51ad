import type { ValidateFunction } from 'ajv'
import { messageOf } from '../../shared/text'

const MAX_ERRORS = 10

const compiled = new WeakMap<object, ValidateFunction>()

/** Throws if the schema itself is wrong. A misspelt keyword would otherwise let anything pass. */
export async function compileSchema(schema: Record<string, unknown>): Promise<ValidateFunction> {
  const known = compiled.get(schema)
  if (known) return known
  const isOlder = String(schema.$schema).includes('draft-0')
  const Ajv = isOlder ? (await import('ajv')).Ajv : (await import('ajv/dist/2020.js')).Ajv2020
  const ajv = new Ajv({ allErrors: true, strictTypes: false, strictTuples: false })
  ;(await import('ajv-formats')).default(ajv)
  const { $schema: _, ...rest } = schema
  const validate = ajv.compile(rest)
  compiled.set(schema, validate)
  return validate
}

/** Null when the text is JSON that fits. */
export async function schemaErrors(schema: Record<string, unknown>, text: string): Promise<string | null> {
  const validate = await compileSchema(schema)
  try {
    if (validate(JSON.parse(text))) return null
  } catch (error) {
    return `It is not JSON: ${messageOf(error)}`
  }
  const errors = validate.errors?.slice(0, MAX_ERRORS) ?? []
  return errors
    .map(({ instancePath, message, params }) => `${instancePath || 'The output'} ${message} ${JSON.stringify(params)}`)
    .join('\n')
}

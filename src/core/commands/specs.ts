import { z } from 'zod'
import type { CommandSpec, ParameterSpec } from '../../shared/core-protocol'
import type { Command } from './command'
import { commands } from './table'

const TYPES: Record<string, ParameterSpec['type']> = {
  integer: 'number',
  number: 'number',
  boolean: 'boolean',
  array: 'array',
}

/** The table as plain data. The build bakes it into the CLI, which then needs to load no schema. */
export function commandSpecs(): CommandSpec[] {
  return Object.entries<Command>(commands).map(([name, { description, prints, input, positional, rest }]) => {
    const { properties = {}, required = [] } = z.toJSONSchema(input, { io: 'input' })
    const parameters = Object.entries(properties as Record<string, z.core.JSONSchema.JSONSchema>).map(
      ([field, schema]): ParameterSpec => ({
        name: field,
        description: schema.description ?? '',
        type: TYPES[String(schema.type)] ?? 'string',
        required: required.includes(field),
        form: field === rest ? 'rest' : positional?.includes(field) ? 'argument' : 'flag',
      }),
    )
    return { name, description, prints, parameters }
  })
}

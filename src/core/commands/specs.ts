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
  return Object.entries<Command>(commands).map(
    ([name, { description, callers, readOnly = false, prints, input, positional, rest }]) => {
      const { $schema: _, ...schema } = z.toJSONSchema(input, { io: 'input' })
      const { properties = {}, required = [] } = schema
      const parameters = Object.entries(properties as Record<string, z.core.JSONSchema.JSONSchema>).map(
        ([field, property]): ParameterSpec => ({
          name: field,
          description: property.description ?? '',
          type: TYPES[String(property.type)] ?? 'string',
          required: required.includes(field),
          form: field === rest ? 'rest' : positional?.includes(field) ? 'argument' : 'flag',
        }),
      )
      return { name, description, callers, readOnly, prints, parameters, schema }
    },
  )
}

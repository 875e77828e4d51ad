import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { buildClientSchema, GraphQLFloat, isObjectType, type GraphQLSchema, type IntrospectionQuery } from 'graphql'
import { APP_ROOT } from '../paths'

let schema: GraphQLSchema | undefined

export function githubSchema(): GraphQLSchema {
  return (schema ??= build())
}

function build(): GraphQLSchema {
  const file = join(APP_ROOT, 'node_modules/@octokit/graphql-schema/schema.json')
  const json = JSON.parse(readFileSync(file, 'utf8')) as IntrospectionQuery & { data?: IntrospectionQuery }
  const built = buildClientSchema(json.data ?? json, { assumeValid: true })
  // GitHub sends ids beyond 32 bits as Int, which the library would refuse to.
  for (const type of Object.values(built.getTypeMap()).filter(isObjectType)) {
    const { databaseId } = type.getFields()
    if (databaseId) databaseId.type = GraphQLFloat
  }
  return built
}

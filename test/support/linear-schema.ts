import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { buildSchema, specifiedScalarTypes, type GraphQLSchema } from 'graphql'
import { APP_ROOT } from './paths'

let schema: GraphQLSchema | undefined

/** Linear's SDK has no schema file, but its declarations have a generated type for everything in the schema. */
export function linearSchema(): GraphQLSchema {
  return (schema ??= buildSchema(toSchemaText(readDeclarations()), { assumeValid: true }))
}

function readDeclarations(): string {
  const folder = join(APP_ROOT, 'node_modules/@linear/sdk/dist')
  const files = readdirSync(folder).filter((name) => name.endsWith('.d.mts'))
  const text = files
    .map((name) => readFileSync(join(folder, name), 'utf8'))
    .find((one) => one.includes('\ntype Query = {'))
  if (!text) throw new Error('The declarations of @linear/sdk no longer have the type Query.')
  // The bundler numbers the names that it meets twice.
  return text.replace(/\/\*\*.*?\*\//gs, '').replace(/\$\d+\b/g, '')
}

function toSchemaText(source: string): string {
  const all = (pattern: RegExp, text = source) => [...text.matchAll(pattern)].map((match) => match.slice(1))
  const firstOfEach = (pattern: RegExp) =>
    new Map(
      all(pattern)
        .reverse()
        .map(([name = '', ...parts]) => [name, parts]),
    )
  const objects = firstOfEach(/^type (\w+) = ((?:\w+ & )*)\{$(.*?)^\};/gms)
  const enums = firstOfEach(/^declare enum (\w+) \{(.*?)\}/gms)
  const unions = firstOfEach(/^type (\w+) = (\w+(?: \| \w+)*);/gm)
  const interfaces = new Set([...objects.values()].flatMap(([bases = '']) => bases.match(/\w+/g) ?? []))
  const argumentLists = new Map([...objects].map(([name, [, body]]) => [name.toLowerCase(), body]))

  // Whether each type is an input, which shows only in how it is reached. The loop below visits what it adds.
  const reached = new Map([
    ['Query', false],
    ['Mutation', false],
  ])
  const reach = (name: string, isInput: boolean) => {
    if (!reached.has(name)) reached.set(name, isInput)
    return name
  }
  const typeOf = (text: string, isInput: boolean): string => {
    const [, wrapper, inner = ''] = /^(\w+)<(.*)>$/.exec(text) ?? []
    if (wrapper === 'Array') return `[${typeOf(inner, isInput)}]!`
    if (wrapper) return nullable(typeOf(inner, isInput))
    return `${reach(/^Scalars\["(\w+)"\]/.exec(text)?.[1] ?? text, isInput)}!`
  }
  const fieldsOf = (body: string, isInput: boolean, owner = ''): string =>
    all(/^\s*(?!__)(\w+)(\??): (.+);$/gm, body)
      .map(([name = '', optional, text = '']) => {
        const args = !isInput && argumentLists.get(`${owner}${name.replaceAll('_', '')}Args`.toLowerCase())
        const type = typeOf(text, isInput)
        return `${name}${args ? `(${fieldsOf(args, true)})` : ''}: ${optional ? nullable(type) : type}`
      })
      .join('\n')

  const define = (name: string, isInput: boolean): string => {
    const [values] = enums.get(name) ?? []
    if (values) return `enum ${name} { ${all(/"(\w+)"/g, values).join(' ')} }`
    const [members] = unions.get(name) ?? []
    if (members) return `union ${name} = ${members.replace(/\w+/g, (member) => reach(member, false))}`
    const [bases = '', body] = objects.get(name) ?? []
    if (!body) return specifiedScalarTypes.some((scalar) => scalar.name === name) ? '' : `scalar ${name}`
    const implemented = bases.match(/\w+/g)?.map((base) => reach(base, false))
    const keyword = isInput ? 'input' : interfaces.has(name) ? 'interface' : 'type'
    return `${keyword} ${name} ${implemented ? `implements ${implemented.join(' & ')}` : ''} { ${fieldsOf(body, isInput, name)} }`
  }
  let text = ''
  for (const [name, isInput] of reached) text += `${define(name, isInput)}\n`
  return text
}

function nullable(type: string): string {
  return type.replace(/!$/, '')
}

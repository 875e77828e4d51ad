import { once } from 'node:events'
import { createServer, type IncomingMessage } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import {
  executeSync,
  getNamedType,
  getOperationAST,
  GraphQLError,
  parse,
  validate,
  type DocumentNode,
  type GraphQLFieldResolver,
  type GraphQLSchema,
} from 'graphql'

export interface Reply {
  status: number
  headers?: Record<string, string>
  /** Sent as JSON, unless it is a string. */
  body?: unknown
}

/** A reply, or no reply ever, or a broken connection. */
export type Outcome = Reply | 'hang' | 'reset'

export async function listen(serve: (request: IncomingMessage, body: string) => Outcome) {
  const server = createServer((request, response) => {
    const send = (outcome: Outcome) => {
      if (outcome === 'hang') return
      if (outcome === 'reset') return void request.socket.resetAndDestroy()
      const { status, headers, body = '' } = outcome
      const isText = typeof body === 'string'
      const type = `${isText ? 'text/plain' : 'application/json'}; charset=utf-8`
      response.writeHead(status, { 'content-type': type, ...headers }).end(isText ? body : JSON.stringify(body))
    }
    text(request)
      .then((body) => send(serve(request, body)))
      .catch((error: unknown) => send({ status: 500, body: { message: `The test service failed: ${String(error)}` } }))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  }
}

let latest = 0

/** Never the same twice, so that times give the order of events. */
export function now(): string {
  latest = Math.max(latest + 1, Date.now())
  return new Date(latest).toISOString()
}

/** An error that the real service would give, with its own members beside `message`. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly members: object = {},
  ) {
    super(message)
  }
}

export function unmodelled(what: string): never {
  throw new Error(`The test service does not model ${what}.`)
}

export interface Call {
  operation: string
  variables: Record<string, unknown>
  /** Missing if there are errors. */
  document?: DocumentNode
  errors: readonly GraphQLError[]
}

/** Parses and validates the body of a GraphQL request. */
export function readCall(schema: GraphQLSchema, body: string): Call {
  try {
    const sent = JSON.parse(body) as { query: string; variables?: Call['variables'] }
    const document = parse(sent.query)
    const operation = getOperationAST(document)?.name?.value ?? ''
    const errors = validate(schema, document)
    return { operation, variables: sent.variables ?? {}, errors, document: errors.length ? undefined : document }
  } catch (error) {
    return { operation: '', variables: {}, errors: [new GraphQLError((error as Error).message)] }
  }
}

/**
 * Runs a call over views: objects whose members are the values of fields, or functions of their arguments. An array
 * stands for a whole connection. A field that a view lacks, or an argument that it does not read, is an error.
 */
export function run(schema: GraphQLSchema, { document, variables, errors: invalid }: Call, rootValue: object) {
  if (!document) return { errors: invalid }
  const { data, errors } = executeSync({ schema, document, rootValue, variableValues: variables, fieldResolver })
  const described = errors?.map((error) => ({
    ...(error.originalError instanceof Refusal && error.originalError.members),
    ...error.toJSON(),
  }))
  return { data, errors: described }
}

type Members = Record<string, unknown>

const fieldResolver: GraphQLFieldResolver<Members, unknown, Members> = (view, given, _context, info) => {
  const field = `${info.parentType.name}.${info.fieldName}`
  if (!(info.fieldName in view)) unmodelled(field)
  const written = info.fieldNodes[0]?.arguments?.map(({ name }) => name.value)
  const unread = new Set(written?.filter((name) => (given[name] ?? null) !== null))
  const args = new Proxy(given, {
    get(_target, name: string) {
      unread.delete(name)
      return given[name] ?? undefined
    },
  })
  const member = view[info.fieldName]
  const value: unknown = typeof member === 'function' ? member(args) : member
  const isPaged = Array.isArray(value) && getNamedType(info.returnType).name.endsWith('Connection')
  const result = isPaged ? connection(value, args) : value
  for (const name of unread) unmodelled(`${field}(${name}:)`)
  return result
}

export interface Page {
  first?: number
  after?: string
  last?: number
  before?: string
}

/** One page. An item's `edge` is added to its edge. */
export function connection(items: { id?: string; edge?: object }[], { first, after, last, before }: Page) {
  const all = items.map((node, index) => ({ ...node.edge, node, cursor: btoa(`cursor:${node.id ?? index}`) }))
  const indexOf = (cursor: string) => {
    const index = all.findIndex((edge) => edge.cursor === cursor)
    if (index >= 0) return index
    throw new Refusal(`\`${cursor}\` does not appear to be a valid cursor.`, { type: 'INVALID_CURSOR_ARGUMENTS' })
  }
  let start = after ? indexOf(after) + 1 : 0
  let end = before ? indexOf(before) : all.length
  if (last === undefined) end = Math.min(end, start + (first ?? 50))
  else start = Math.max(start, end - last)
  const edges = all.slice(start, end)
  return {
    edges,
    nodes: edges.map(({ node }) => node),
    totalCount: all.length,
    pageInfo: {
      hasPreviousPage: start > 0,
      hasNextPage: end < all.length,
      startCursor: edges[0]?.cursor,
      endCursor: edges.at(-1)?.cursor,
    },
  }
}

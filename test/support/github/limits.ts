import {
  getArgumentValues,
  getNamedType,
  getOperationAST,
  getVariableValues,
  isInterfaceType,
  isObjectType,
  Kind,
  type DocumentNode,
  type FieldNode,
  type GraphQLNamedType,
  type GraphQLSchema,
  type SelectionSetNode,
} from 'graphql'
import type { Page } from '../graphql-service'

const MAX_NODES = 500_000

/** What GitHub works out from a valid query before it runs it. */
export function measure(schema: GraphQLSchema, document: DocumentNode, variables: Record<string, unknown>) {
  const errors: { type: string; message: string }[] = []
  const total = { requests: 0, nodes: 0, branches: 0 }
  const operation = getOperationAST(document)
  const { variableValues } = getVariableValues(schema, operation?.variableDefinitions ?? [], variables)
  const fragments = document.definitions.filter((definition) => definition.kind === Kind.FRAGMENT_DEFINITION)

  type Parent = GraphQLNamedType | null | undefined
  const fieldsOf = (parent: Parent, set?: SelectionSetNode): [Parent, FieldNode][] =>
    (set?.selections ?? []).flatMap((selection) => {
      if (selection.kind === Kind.FIELD) return [[parent, selection]]
      const fragment =
        selection.kind === Kind.INLINE_FRAGMENT
          ? selection
          : fragments.find(({ name }) => name.value === selection.name.value)
      const condition = fragment?.typeCondition
      return fieldsOf(condition ? schema.getType(condition.name.value) : parent, fragment?.selectionSet)
    })

  const visit = (fields: [Parent, FieldNode][], parents: number) => {
    for (const [parent, node] of fields) {
      const field = (isObjectType(parent) || isInterfaceType(parent)) && parent.getFields()[node.name.value]
      if (!field) continue
      const type = getNamedType(field.type)
      const children = fieldsOf(type, node.selectionSet)
      const args: Page & { ids?: unknown[]; headRefName?: string } = getArgumentValues(field, node, variableValues)
      const size = args.first ?? args.last ?? null
      if (type.name.endsWith('Connection')) {
        const listsItems = children.some(([, { name }]) => ['nodes', 'edges'].includes(name.value))
        if (size !== null || listsItems) errors.push(...pagingErrors(field.name, args))
        total.requests += parents
        total.nodes += parents * (size ?? 0)
        if (field.name === 'pullRequests' && args.headRefName) total.branches++
      }
      visit(children, parents * (size ?? args.ids?.length ?? 1))
    }
  }

  // Running the query reports bad variables.
  if (operation && variableValues) visit(fieldsOf(schema.getRootType(operation.operation), operation.selectionSet), 1)
  if (total.nodes > MAX_NODES) {
    const message = `This query requests up to ${total.nodes.toLocaleString('en')} possible nodes which exceeds the maximum limit of 500,000.`
    errors.push({ type: 'MAX_NODE_LIMIT_EXCEEDED', message })
  }
  return { ...total, errors, cost: Math.max(1, Math.round(total.requests / 100)) }
}

function pagingErrors(name: string, { first, last }: Page) {
  const [size, ...others] = [first, last].filter((value) => typeof value === 'number')
  const connection = `the \`${name}\` connection`
  if (size === undefined) {
    const message = `You must provide a \`first\` or \`last\` value to properly paginate ${connection}.`
    return [{ type: 'MISSING_PAGINATION_BOUNDARIES', message }]
  }
  if (others.length > 0) {
    const message = `Passing both \`first\` and \`last\` to paginate ${connection} is not supported.`
    return [{ type: 'INVALID_PAGINATION', message }]
  }
  if (size >= 1 && size <= 100) return []
  const message = `Requesting ${size} records on ${connection} is outside the limit of 1 to 100 records.`
  return [{ type: 'EXCESSIVE_PAGINATION', message }]
}

/** The points of one hour. */
export class Budget {
  readonly limit = 5000
  remaining = this.limit
  /** In epoch seconds. */
  reset = 0

  constructor(private readonly resource: 'graphql' | 'core') {}

  /** False if nothing was left. */
  spend(points: number): boolean {
    if (Date.now() >= this.reset * 1000) {
      if (this.reset) this.remaining = this.limit
      this.reset = Math.ceil(Date.now() / 1000) + 3600
    }
    if (this.remaining === 0) return false
    this.remaining = Math.max(0, this.remaining - points)
    return true
  }

  headers({ remaining, reset }: { remaining: number; reset: number } = this): Record<string, string> {
    return {
      'x-ratelimit-limit': String(this.limit),
      'x-ratelimit-remaining': String(remaining),
      'x-ratelimit-used': String(this.limit - remaining),
      'x-ratelimit-reset': String(reset),
      'x-ratelimit-resource': this.resource,
    }
  }
}

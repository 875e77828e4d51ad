import { z } from 'zod'
import type { Bind, GitHubApi, Question } from './api'
import type { Repository } from './remotes'

export const PAGE_SIZE = 100
export const PAGE_INFO = 'pageInfo { hasNextPage endCursor }'
// Ten thousand items. Past that, Muster says that it cannot read the whole, and concludes nothing.
const MAX_PAGES = 100

export const time = z.iso.datetime({ offset: true }).transform((text) => Date.parse(text))

export interface Page<Item> {
  nodes: Item[]
  pageInfo: { hasNextPage: boolean; endCursor: string | null }
}

/** GitHub puts null in place of what the token may not read. */
export function items<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z.array(item.nullable()).transform((all) => all.filter((each) => each !== null))
}

export function page<Item>(item: z.ZodType<Item>): z.ZodType<Page<Item>> {
  return z.object({
    nodes: items(item),
    pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
  })
}

export function repositoryField(bind: Bind, { owner, name }: Omit<Repository, 'host'>, selection: string): string {
  return `repository(owner: ${bind('String!', owner)}, name: ${bind('String!', name)}) { ${selection} }`
}

export function nodeField(bind: Bind, id: string, type: string, selection: string): string {
  return `node(id: ${bind('ID!', id)}) { ... on ${type} { ${selection} } }`
}

/** Reads on from `first`, or from the start, until the end or until it has `enough`. */
export async function allPages<Item>(
  read: (after: string | null) => Promise<Page<Item>>,
  first?: Page<Item>,
  enough: (found: Item[]) => boolean = () => false,
): Promise<Item[]> {
  const found: Item[] = []
  let current = first ?? (await read(null))
  for (let pages = 1; ; pages++) {
    found.push(...current.nodes)
    if (!current.pageInfo.hasNextPage || enough(found)) return found
    if (pages === MAX_PAGES) throw new Error(`A list has more than ${MAX_PAGES} pages, so it is not read.`)
    current = await read(current.pageInfo.endCursor)
  }
}

/** A list that belongs to a node, such as the threads of a PR. */
export interface List<Item> {
  of: string
  name: string
  selection: string
  item: z.ZodType<Item>
  weight: number
}

export function listField<Item>({ name, selection }: List<Item>, after = 'null'): string {
  return `${name}(first: ${PAGE_SIZE}, after: ${after}) { ${PAGE_INFO} nodes { ${selection} } }`
}

export function readList<Item>(api: GitHubApi, id: string, list: List<Item>, first?: Page<Item>): Promise<Item[]> {
  const question = (after: string | null): Question<Page<Item>> => ({
    field: (bind) => nodeField(bind, id, list.of, `list: ${listField(list, bind('String', after))}`),
    answer: z.object({ list: page(list.item) }).transform((node) => node.list),
    weight: list.weight,
  })
  return allPages((after) => api.ask(question(after)), first)
}

export const viewerLogin: Question<string> = {
  field: () => 'viewer { login }',
  answer: z.object({ login: z.string() }).transform(({ login }) => login),
  weight: 0,
}

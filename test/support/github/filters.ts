import { unmodelled } from '../graphql-service'
import { VIEWER } from './basics'
import type { Issue } from './issue'
import { Pull } from './pull'
import { sameName } from './repo'

interface Filters {
  states?: string[]
  labels?: string[]
  assignee?: string
  createdBy?: string
  viewerSubscribed?: boolean
}

export interface ListArgs extends Pick<Filters, 'states' | 'labels'> {
  headRefName?: string
  baseRefName?: string
  filterBy?: Filters
  orderBy?: { field: string; direction: string }
}

const has = (names: string[], name: string) => names.some((other) => sameName(other, name))

/** Applies the arguments of an `issues` or `pullRequests` field. */
export function list<Item extends Issue>(items: Item[], args: ListArgs): Item[] {
  const { headRefName, baseRefName, filterBy, orderBy = { field: 'CREATED_AT', direction: 'ASC' } } = args
  const { states: statesArg, labels: labelsArg } = args
  const { states, labels, assignee, createdBy, viewerSubscribed, ...others } = filterBy ?? {}
  if (viewerSubscribed || Object.keys(others).length) unmodelled(`the filter ${JSON.stringify(filterBy)}`)
  const found = items.filter(
    (item) =>
      ((states ?? statesArg)?.includes(item.state) ?? true) &&
      ((labels ?? labelsArg)?.some((label) => has(item.labels, label)) ?? true) &&
      (!assignee || (assignee === '*' ? item.assignees.length > 0 : has(item.assignees, assignee))) &&
      (!createdBy || sameName(item.author, createdBy)) &&
      (headRefName === undefined || (item instanceof Pull && item.branch === headRefName)) &&
      (baseRefName === undefined || (item instanceof Pull && item.base === baseRefName)),
  )
  return ordered(found, orderBy.field, orderBy.direction)
}

function ordered<Item extends Issue>(items: Item[], field: string, direction: string): Item[] {
  if (field !== 'CREATED_AT' && field !== 'UPDATED_AT') unmodelled(`ordering by ${field}`)
  const key = field === 'CREATED_AT' ? 'createdAt' : 'updatedAt'
  const sorted = items.toSorted((one, other) => one[key].localeCompare(other[key]))
  return direction === 'ASC' ? sorted : sorted.reverse()
}

/** Every term must match, except that one `repo:` of several is enough. */
export function search(items: Issue[], query: string): Issue[] {
  const terms = [...query.matchAll(/(-?)(?:([a-z]+):)?(?:"([^"]*)"|(\S+))/g)].map(([, not, key, quoted, plain]) => ({
    wanted: !not,
    key,
    value: quoted ?? plain ?? '',
  }))
  const repos = terms.filter(({ key, wanted }) => key === 'repo' && wanted)
  const sort = terms.find(({ key }) => key === 'sort')
  const others = terms.filter((term) => term !== sort && !repos.includes(term))
  const found = items.filter(
    (item) =>
      (repos.length === 0 || repos.some(({ key, value }) => matches(item, key, value))) &&
      others.every(({ wanted, key, value }) => matches(item, key, value) === wanted),
  )
  const [field, direction = 'DESC'] = (sort?.value ?? 'created').toUpperCase().split('-')
  return ordered(found, `${field}_AT`, direction)
}

function matches(item: Issue, key: string | undefined, value: string): boolean {
  const login = value === '@me' ? VIEWER : value
  switch (key) {
    case undefined:
      return `${item.title}\n${item.body}`.toLowerCase().includes(value.toLowerCase())
    case 'is':
    case 'type':
    case 'state':
      return is(item, value)
    case 'author':
      return sameName(item.author, login)
    case 'assignee':
      return has(item.assignees, login)
    case 'label':
      return value.split(',').some((label) => has(item.labels, label))
    case 'repo':
      return sameName(item.repo.nameWithOwner, value)
    case 'archived':
      return value === 'false'
    default:
      return unmodelled(`the search qualifier ${key}:`)
  }
}

function is(item: Issue, what: string): boolean {
  const facts: Record<string, boolean> = {
    pr: item instanceof Pull,
    issue: !(item instanceof Pull),
    open: item.state === 'OPEN',
    closed: item.state !== 'OPEN',
    merged: item.state === 'MERGED',
    draft: item instanceof Pull && item.draft,
  }
  return facts[what] ?? unmodelled(`the search qualifier is:${what}`)
}

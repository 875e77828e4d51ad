import { unmodelled } from './graphql-service'

export type Filter = Record<string, unknown>

const lower = (text: unknown) => String(text).toLowerCase()

const COMPARATORS: Record<string, (value: unknown, operand: unknown) => boolean> = {
  and: (value, filters) => (filters as Filter[]).every((filter) => matches(value, filter)),
  or: (value, filters) => (filters as Filter[]).some((filter) => matches(value, filter)),
  some: (items, filter) => (items as unknown[]).some((item) => matches(item, filter as Filter)),
  every: (items, filter) => (items as unknown[]).every((item) => matches(item, filter as Filter)),
  null: (value, wanted) => (value === null) === wanted,
  eq: (value, operand) => value === operand,
  neq: (value, operand) => value !== operand,
  in: (value, list) => (list as unknown[]).includes(value),
  nin: (value, list) => !(list as unknown[]).includes(value),
  eqIgnoreCase: (value, text) => lower(value) === lower(text),
  contains: (value, text) => String(value).includes(String(text)),
  containsIgnoreCase: (value, text) => lower(value).includes(lower(text)),
}

/** Applies one of Linear's filters to a view. A list matches if one of its items does. */
export function matches(value: unknown, filter: Filter = {}): boolean {
  return Object.entries(filter).every(([key, operand]) => {
    if (operand === null) return true
    const compare = COMPARATORS[key]
    if (compare) return compare(value, operand)
    if (Array.isArray(value)) return value.some((item) => matches(item, { [key]: operand }))
    if (value === null) return false
    if (typeof value !== 'object' || !(key in value)) unmodelled(`the filter ${key}`)
    const member = (value as Filter)[key]
    return matches(typeof member === 'function' ? member({}) : member, operand as Filter)
  })
}

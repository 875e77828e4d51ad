import { execFileSync } from 'node:child_process'
import type { ConditionalPrice, ModelInfo } from '@pydantic/genai-prices'
import { entryFile } from '../../shared/node/processes'
import type { Fact, FactOf } from '../attention/facts'

const LOOK_UP_WITHIN_MS = 10_000

const listed = new Map<string, ModelInfo['prices'] | null>()

function lookUp(model: string): ModelInfo['prices'] | null {
  if (listed.has(model)) return listed.get(model) ?? null
  listed.set(model, null)
  try {
    const options = { env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' }, timeout: LOOK_UP_WITHIN_MS }
    const printed = execFileSync(process.execPath, [entryFile('price-list'), model], options)
    listed.set(model, JSON.parse(String(printed)) as ModelInfo['prices'] | null)
  } catch (error) {
    console.error(error)
  }
  return lookUp(model)
}

function holdsAt(at: number, { constraint }: ConditionalPrice): boolean {
  if (!constraint) return true
  if (constraint.type === 'start_date') return at >= Date.parse(constraint.start_date)
  const { start_time: from, end_time: to } = constraint
  const time = `${new Date(at).toISOString().slice(11, 19)}Z`
  return from < to ? from <= time && time < to : from <= time || time < to
}

/** Of one request, as it is billed: past a threshold of input, all of it costs more. */
export function listPrice(list: ModelInfo['prices'], usage: FactOf<'usage'>): number | undefined {
  const { at, tokens, cacheWriteHour = 0 } = usage
  const prices = Array.isArray(list) ? (list.findLast((each) => holdsAt(at, each)) ?? list[0])?.prices : list
  const context = tokens.input + tokens.cacheRead + tokens.cacheWrite
  const rate = (part: string): number | undefined => {
    const price = prices?.[`${part}_mtok`]
    return typeof price === 'object'
      ? (price.tiers.findLast(({ start }) => context > start)?.price ?? price.base)
      : price
  }
  const [input, output] = [rate('input'), rate('output')]
  if (input === undefined || output === undefined) return undefined
  const write = rate('cache_write') ?? input
  const cached =
    tokens.cacheRead * (rate('cache_read') ?? input) +
    (tokens.cacheWrite - cacheWriteHour) * write +
    cacheWriteHour * (rate('cache_write_1h') ?? write)
  return (tokens.input * input + tokens.output * output + cached) / 1e6
}

/** Adds the list price to a fact of usage, where its model has one and the program has not named a cost. */
export function withPrice(fact: Fact): Fact {
  if (fact.kind !== 'usage' || fact.usd !== undefined) return fact
  const list = lookUp(fact.model)
  return list ? { ...fact, usd: listPrice(list, fact) } : fact
}

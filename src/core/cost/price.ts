import { calcPrice } from '@pydantic/genai-prices'
import type { Fact } from '../attention/facts'

/** Adds the list price to a fact of usage, where its model has one. Each request is priced alone, as it is billed. */
export function withPrice(fact: Fact): Fact {
  if (fact.kind !== 'usage') return fact
  const { input, output, cacheRead, cacheWrite } = fact.tokens
  const usage = {
    input_tokens: input + cacheRead + cacheWrite,
    output_tokens: output,
    cache_read_tokens: cacheRead,
    cache_write_tokens: cacheWrite,
    cache_write_1h_tokens: fact.cacheWriteHour,
  }
  try {
    return { ...fact, usd: calcPrice(usage, fact.model, { timestamp: new Date(fact.at) })?.total_price }
  } catch {
    // Counts that contradict each other have no price.
    return fact
  }
}

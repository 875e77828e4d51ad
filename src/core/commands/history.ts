import { z } from 'zod'
import { digest, lastSignOfUser } from '../history/digest'
import { search } from '../history/search'
import { command } from './command'
import * as field from './fields'

const UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000 }
const SEARCH_LIMIT_S = 30

const moment = z
  .string()
  .trim()
  .transform((text) => {
    const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?([mhd])$/i.exec(text) ?? []
    if (amount) return Date.now() - Number(amount) * (UNIT_MS[unit.toLowerCase()] ?? 0)
    return /^\d{4}-/.test(text) ? Date.parse(text.length === 10 ? `${text}T00:00` : text) : NaN
  })
  .pipe(z.number('Must be an age such as 30m, 8h or 2d, or a date').min(0, 'Is too long ago'))

export const historyCommands = {
  digest: command({
    description: 'Sum up what has merged, finished and got stuck since you left',
    input: z.strictObject({
      since: moment.optional().describe('An age such as 8h, or a date; by default your last key or prompt'),
    }),
    callers: 'anyone',
    readOnly: true,
    prints: 'digest',
    run: (core, { since = lastSignOfUser(core) }) => digest(core, since),
  }),

  search: command({
    description: "Find a phrase in all agents' conversations, archived ones too",
    input: z.strictObject({
      text: z.string().trim().min(2).max(200).describe('The phrase, in any letter case'),
      agents: field.agents.optional().describe('Only in these agents'),
      each: z.int().min(1).max(1000).default(5).describe('The most hits for one agent'),
      limit: z.int().min(1).max(1000).default(100).describe('The most hits in all'),
    }),
    positional: ['text'],
    callers: 'managers',
    readOnly: true,
    hosts: {},
    prints: 'hits',
    async run(core, query, call) {
      const signal = call.within(SEARCH_LIMIT_S)
      const hits = await search(core, query, signal)
      if (signal.aborted) call.note(`The search was cut short, since ${String(signal.reason)}.`)
      else if (hits.length === query.limit) call.note(`It stopped at ${query.limit} hits.`)
      return hits
    },
  }),
}

import { z } from 'zod'
import { ATTENTION_REASONS } from '../../shared/agent'

const party = z.object({ id: z.int(), name: z.string() })

const page = z.object({ head: z.string(), body: z.string(), isCode: z.boolean() })
/** The text of one message. */
export type Page = z.infer<typeof page>

const sent = z.object({
  /** Null if Telegram would not take it. */
  message: z.int().nullable(),
  /** The further messages of a long text, and the part of it that has yet to go. */
  further: z.array(z.int()).default([]),
  unsent: z.array(z.string()).default([]),
  /** What its buttons carry. The same only for the same dialogs, commit or step. */
  key: z.string(),
  page,
  /** Null for a message that is no entry of the inbox, such as a receipt. */
  reason: z.enum(ATTENTION_REASONS).nullable(),
  agents: z.array(z.object({ name: z.string(), dialog: z.string().nullable(), stamp: z.string(), upTo: z.string() })),
  request: z.string().optional(),
  task: z.object({ project: z.string(), team: z.string(), task: z.string(), step: z.int() }).optional(),
  /** Each either answers the dialog or merges. */
  buttons: z.array(
    z
      .object({ label: z.string(), outcome: z.string() })
      .and(
        z.union([
          z.object({ answer: z.string() }),
          z.object({ merge: z.object({ pr: z.string(), commit: z.string() }) }),
        ]),
      ),
  ),
  /** The stamps of its agents that are still in the inbox. */
  waiting: z.array(z.string()),
  /** What became of it, and what its message says of that so far. */
  outcome: z.string().nullable(),
  shownOutcome: z.string().nullable(),
})
/** A message about agents, with all that a button or a reply needs. */
export type Sent = z.infer<typeof sent>

/** phone.json */
export const phoneRecord = z.object({
  format: z.literal(1),
  bot: party,
  account: party.nullable(),
  code: z.object({ digits: z.string(), expiresAt: z.number(), guessesLeft: z.int() }).nullable(),
  /** The latest updates that were acted on. Telegram repeats one until the next poll confirms it. */
  handled: z.array(z.int()),
  /** All that Telegram had at this time has been fetched. */
  fetchedAt: z.number().default(0),
  sent: z.array(sent),
})
export type PhoneRecord = z.infer<typeof phoneRecord>

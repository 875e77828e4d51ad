import { z } from 'zod'
import { team } from './team'

const text = z.string()
const step = <Kind extends string, Shape extends z.ZodRawShape>(
  kind: Kind,
  shape: Shape,
): z.ZodObject<{ kind: z.ZodLiteral<Kind>; at: z.ZodNumber } & Shape> =>
  z.object({ kind: z.literal(kind), at: z.number(), ...shape })

/** `request` lets a retried call find that it has been served. */
const about = { task: text, request: text.optional() }
const by = { ...about, agent: text }

export const taskFile = z.object({
  /** Its name in incoming/. */
  file: text,
  text,
  title: text,
  assignee: text.optional(),
  deadline: z.number().optional(),
  dependsOn: z.array(text),
  /** Why it cannot be worked on. */
  fault: text.optional(),
})
export type TaskFile = z.output<typeof taskFile>

/** One line of a team's log. */
export const stepSchema = z.discriminatedUnion('kind', [
  step('started', { format: z.literal(1), team: team.required({ name: true }), queue: text }),
  step('stopped', {}),
  // Again for the same task when its file has changed.
  step('added', { ...about, ...taskFile.shape, stage: text }),
  step('claimed', { ...by, role: text }),
  step('released', by),
  step('refused', { ...by, text }),
  step('handed', { ...by, text, commit: text.optional() }),
  step('sent-back', { ...by, text, stage: text }),
  step('asked', { ...by, text }),
  step('blocked', { ...by, text }),
  step('answered', { ...about, text }),
  step('approved', { ...about, text: text.optional() }),
  step('retried', { ...about, stage: text, text, alone: z.boolean() }),
  step('cancelled', about),
  step('overdue', about),
  // The queue's files show all steps up to here.
  step('filed', {}),
])
export type Step = z.output<typeof stepSchema>
export type NewStep = Step extends infer Each ? (Each extends unknown ? Omit<Each, 'at'> : never) : never

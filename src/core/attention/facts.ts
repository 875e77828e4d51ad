import { z } from 'zod'
import { LIMIT_SCOPES } from '../../shared/cost'

const at = z.number()
/** One that a `Date` can hold. */
export const time = at.min(-8.64e15).max(8.64e15)
const text = z.string()
const dialog = z.enum(['permission', 'question', 'login', 'dialog'])

export const tokenCounts = z.object({
  input: z.number(),
  output: z.number(),
  cacheRead: z.number(),
  cacheWrite: z.number(),
})
export const todo = z.object({
  id: text,
  subject: text,
  status: text,
  owner: text.optional(),
  blockedBy: z.array(text).default([]),
})

const checkResult = z.object({
  name: text,
  command: text,
  passed: z.boolean(),
  failsOnBase: z.boolean(),
  seconds: z.number(),
  output: text,
})

const fact = <Kind extends string, Shape extends z.ZodRawShape>(
  kind: Kind,
  shape: Shape,
): z.ZodObject<{ kind: z.ZodLiteral<Kind>; at: typeof time } & Shape> =>
  z.object({ kind: z.literal(kind), at: time, ...shape })

/** One timestamped observation about an agent, in terms that fit every program. */
export const factSchema = z.discriminatedUnion('kind', [
  // From Muster.
  fact('launching', { prompted: z.boolean(), skipsPermissions: z.boolean().optional() }),
  // One that was parked to make room wakes for any prompt. `finished` is the news that the user had yet to see.
  fact('slept', { parked: z.boolean().optional(), finished: z.object({ at, text }).optional() }),
  // It waits for room, or for the end of a usage limit. The lowest rank goes first.
  fact('queued', { reason: text, rank: z.number(), isForLimit: z.boolean().optional() }),
  // The clock was found to have been set back.
  fact('clock', { backMs: z.number() }),
  fact('model', { model: text }),
  // Its files, committed or not, as a git tree.
  fact('tree', { id: text }),
  // What the project's checks say of these trees.
  // `reports` are the files that the checks have created, in this run or an earlier one.
  fact('proof', {
    trees: z.array(text),
    results: z.array(checkResult),
    doubts: z.array(text),
    reports: z.array(text).optional(),
  }),
  // The turn that began at this time needs no more checks.
  fact('checked', { turn: at }),
  // Holds until one with the same reason and no text.
  fact('alert', { reason: z.enum(['conflict', 'checks', 'limit']), cause: text, text: text.nullable() }),
  // It is to update once this agent's work has landed.
  fact('awaits', { agent: text }),
  fact('note', { text }),
  fact('seen', {}),
  // Puts off the attention with these keys.
  fact('snoozed', { until: at, keys: z.array(text) }),
  fact('prompt', {
    id: text,
    text,
    digest: text,
    command: z.boolean(),
    interrupt: z.boolean(),
    from: text.optional(),
    // What it answers, for a prompt that Muster wrote.
    reaction: z
      .object({
        causes: z.array(text),
        pull: text.optional(),
        head: text.optional(),
        task: text.optional(),
        byHand: z.boolean().optional(),
        // It does not count towards the cap.
        isFree: z.boolean().optional(),
      })
      .optional(),
  }),
  fact('delivery', {
    id: text,
    stage: z.enum(['held', 'typing', 'typed', 'unconfirmed', 'failed', 'withdrawn']),
    text,
  }),
  fact('draft', { present: z.boolean(), text, keyAt: z.number() }),
  fact('reactions', { on: z.boolean().nullable() }),
  fact('handled', { causes: z.array(text) }),
  // No reason takes the call back. A call about an event stays until it is seen.
  fact('call', {
    cause: text,
    reason: z.enum(['pr', 'ready']).nullable(),
    text,
    pull: text.optional(),
    isEvent: z.boolean().optional(),
  }),
  fact('review', { turn: at, verdict: z.enum(['pass', 'changes', 'failed', 'skipped']), text }),
  // A task of its team needs the user. No text takes that back.
  fact('task', { id: text, text: text.nullable() }),
  fact('landed', { branch: text, head: text, base: text }),
  fact('budget', { usd: z.number() }),
  // The user has allowed it `maxTurns` more.
  fact('recount', {}),
  // The limit that holds it, if any, and whether the user is called to this agent about it.
  fact('limit', {
    over: z.object({ scope: z.enum(LIMIT_SCOPES), limit: z.number(), raiseTo: z.number() }).nullable(),
    asks: z.boolean(),
    text,
  }),
  // Muster interrupts it for that limit.
  fact('braked', {}),
  // A budget is nearly used up, or cannot be measured.
  fact('warning', { cause: text, text }),
  // From GitHub and Linear.
  fact('ticket', { key: text, title: text, url: text, linearId: text.optional() }),
  fact('pull', {
    id: text,
    branch: text,
    number: z.number(),
    url: text,
    state: z.enum(['open', 'merged', 'closed']),
    head: text,
    byViewer: z.boolean(),
  }),
  // From the agent, through `update`. An empty value takes back an earlier one.
  fact('said', {
    summary: text.optional(),
    status: text.optional(),
    issue: text.optional(),
    pr: text.optional(),
    branch: text.optional(),
  }),
  // From the pty host.
  fact('started', { pid: z.number() }),
  fact('exited', { exit: z.object({ code: z.number(), signal: z.number().nullable() }), lastLine: text.nullable() }),
  fact('setup', { running: z.boolean() }),
  // From the program, as it happens.
  fact('status', {
    // `at-rest` leaves it to the transcript to say how the last turn ended. `loading` ends when the input box is drawn.
    state: z.enum(['idle', 'working', 'blocked', 'done', 'error', 'clear', 'at-rest', 'loading']),
    dialog: dialog.optional(),
    text,
  }),
  fact('waiting', { dialog: dialog.nullable(), text: text.optional() }),
  fact('screen', { dialog: dialog.nullable(), text }),
  // A tool call that a dialog may be about. `line` is how that dialog would be reported, or with `isHint` a part of that.
  fact('request', {
    tool: text,
    input: z.record(z.string(), z.unknown()),
    line: text,
    isHint: z.boolean().optional(),
    cwd: text.optional(),
    // Only where a `settled` fact will follow.
    call: text.optional(),
    bySubagent: z.boolean().optional(),
  }),
  fact('settled', { call: text }),
  fact('received', { digest: text }),
  fact('reply', { text }),
  fact('notice', { text, request: text.optional() }),
  fact('conversation', { id: text, transcript: text }),
  fact('mode', { mode: text }),
  // Its own running total for a conversation.
  fact('spent', { conversation: text, usd: z.number() }),
  fact('quota', {
    windows: z.array(z.object({ minutes: z.number(), usedPercent: z.number(), resetsAt: at.nullable() })),
  }),
  fact('todos', { items: z.array(todo) }),
  // From the transcript.
  fact('turn', { phase: z.enum(['started', 'finished', 'interrupted', 'failed']), text }),
  // For a program that shows its input box before it has read the conversation that it resumes.
  fact('resuming', { done: z.boolean() }),
  fact('title', { text, byUser: z.boolean() }),
  fact('message', { text }),
  // An edit, or with no `from` a command. Both ends, and `failure`, are digests.
  fact('acted', { id: text, subject: text, from: text.nullable(), to: text }),
  fact('outcome', { id: text, failure: text.nullable() }),
  fact('subagent', {
    id: text,
    working: z.boolean().optional(),
    // The agent's own status takes it into account.
    isReported: z.boolean().optional(),
    type: text.optional(),
    text: text.optional(),
    team: text.optional(),
  }),
  fact('usage', {
    id: text,
    model: text,
    subagent: text.optional(),
    // Whether the reply calls a tool, so that another will follow.
    goesOn: z.boolean().optional(),
    tokens: tokenCounts,
    // The part of `cacheWrite` that is kept for an hour, at a higher price.
    cacheWriteHour: z.number().optional(),
    usd: z.number().optional(),
  }),
])

export type Fact = z.output<typeof factSchema>
export type FactOf<Kind extends Fact['kind']> = Extract<Fact, { kind: Kind }>

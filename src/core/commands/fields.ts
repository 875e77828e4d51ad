import { z } from 'zod'
import { PERMISSION_MODES } from '../../shared/board'
import { isToken } from '../services/tokens'

// Linux takes 128 KiB in one argument.
const MAX_PROMPT_BYTES = 120_000

export const agent = z.string().describe("The agent's name")
export const agents = z.array(z.string()).describe("The agents' names")
export const project = z.string().describe("The project's name")
export const usd = z.number().positive()

/** Text that is passed to a program. */
export const argument = z.string().refine((text) => !text.includes('\0'), 'Must not hold a NUL character')

export const token = z
  .string()
  .trim()
  .refine(isToken, 'Must be one word of ASCII characters')
  .optional()
  .describe('Saved in secrets.json; "-" on the command line reads it from stdin')
export const tokenCommand = argument.min(1).optional().describe('A shell command that prints the token')

export const prompt = argument.refine(
  (text) => Buffer.byteLength(text) <= MAX_PROMPT_BYTES,
  `Must be at most ${MAX_PROMPT_BYTES} bytes. Put the rest in a file`,
)

/** Claude Code also calls `manual` "default". */
export const permissionMode = z
  .enum([...PERMISSION_MODES, 'default'])
  .transform((mode) => (mode === 'default' ? 'manual' : mode))
  .describe(`One of ${PERMISSION_MODES.join(', ')}`)

const WEEK_IN_SECONDS = 604_800

export const timeout = z
  .number()
  .min(0)
  .max(WEEK_IN_SECONDS)
  .optional()
  .describe('Stop waiting after this many seconds')

export const upTo = z.iso.datetime().optional().describe('Only attention whose "since" is no later than this')

export const issue = z
  .string()
  .trim()
  .max(200)
  .transform((text) => text.replace(/^#/, ''))

export const issueFilter = {
  label: z.array(z.string().min(1)).min(1).optional().describe('The open issues with any of these labels'),
  assignee: z.string().trim().min(1).optional().describe('The open issues of this person; "@me" for yours'),
}

export const host = z.string().optional().describe('Run it on this host; "local" is this machine')

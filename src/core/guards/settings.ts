import { z } from 'zod'

// Validators run one after the other while the agent waits.
const MAX_TIMEOUT_SECONDS = 300

const text = z.union([z.string(), z.number(), z.boolean()]).transform(String)
const pattern = text
  .pipe(z.string().trim().min(1))
  .refine((given) => !/[{}]/.test(given.replace(/\{[^{}]*\}/g, '')), 'Each "{" needs its "}", and they do not nest')
const asList = (given: unknown): unknown[] => [given].flat()
const patterns = z.preprocess(asList, z.array(pattern))

const match = {
  command: pattern.optional(),
  /** Words that exempt a command. */
  unless: patterns.optional(),
  tool: pattern.optional(),
  args: z.record(pattern, pattern).optional(),
}

const rule = z.strictObject(match)
export type Rule = z.output<typeof rule>

const isWhole = ({ command, unless, tool, args }: Rule): boolean => (command ? !tool && !args : !!tool && !unless)
const WHOLE = 'Give either "command", perhaps with "unless", or "tool", perhaps with "args"'

const validator = z
  .strictObject({
    ...match,
    run: z.string().min(1),
    timeout: z.coerce.number().positive().max(MAX_TIMEOUT_SECONDS).default(10),
  })
  .refine(isWhole, WHOLE)
export type Validator = z.output<typeof validator>

/** What a project may also commit, in muster.yaml. The lists of all levels add up. */
export const guardLists = z.strictObject({
  protect: z
    .preprocess(
      asList,
      z.array(text.pipe(z.string().regex(/^[^\s\\{}]+$/, 'Must be a branch name, in which * stands for any text'))),
    )
    .optional(),
  ask: z
    .array(
      z.preprocess((given) => (typeof given === 'string' ? { command: given } : given), rule.refine(isWhole, WHOLE)),
    )
    .optional(),
  validators: z.array(validator).optional(),
  /** Commands that a role with write paths may run. */
  harmless: patterns.optional(),
})

export const guardSettings = guardLists.extend({ push: z.boolean().optional(), defaults: z.boolean().optional() })
export type GuardSettings = z.output<typeof guardSettings>

const WEB_CLIENT = '{curl,wget,http,https,xh}'

export const DEFAULT_GUARDS: GuardSettings = {
  protect: ['main', 'master'],
  ask: [
    { tool: 'mcp__*slack*{post,send,reply,schedule_message,add_message}*' },
    { tool: 'mcp__*{post,send}*slack*' },
    { command: `${WEB_CLIENT} *{hooks.slack.com,slack.com/api/chat.,slack_webhook}*` },
    { command: '{terraform,tofu,terragrunt} {apply,destroy}', unless: ['-h', '-help', '--help'] },
    { tool: 'mcp__*terraform*{apply,destroy}*' },
    { tool: 'mcp__*terraform*', args: { '*': '{apply,destroy}' } },
    // The last are options of other subcommands, whose value may be "merge".
    { command: 'gh pr merge', unless: ['--auto{,=true}', '--disable-auto', '-h', '--{help,search,title,*label}'] },
    { command: 'glab mr {merge,accept}', unless: ['--auto-merge{,=true}', '-h', '--{help,search,title,*label}'] },
    { command: `{gh,${WEB_CLIENT.slice(1)} *{pulls/*/merge,mergePullRequest(*}` },
    { tool: 'mcp__*_merge{_pull_request,PullRequest,_pr,_merge_request}' },
  ],
}

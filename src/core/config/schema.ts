import { posix } from 'node:path'
import { z } from 'zod'
import { ACTIONS, KEY_AT, type Action } from '../../shared/actions'
import { AGENT_STATES, ATTENTION_REASONS } from '../../shared/agent'
import { PERMISSION_MODES } from '../../shared/board'
import { NO_PHONE } from '../../shared/phone'
import { LOCAL } from '../../shared/remote'
import { DEFAULT_SETTINGS, THEMES } from '../../shared/settings'
import { guardLists, guardSettings } from '../guards/settings'
import { TEMPLATE_NAMES } from './template-names'

/** Safe as a folder name, a branch name and a command-line argument. */
export const name = z
  .string()
  .max(60)
  .regex(
    /^[\p{L}\p{N}](?!.*\.(\.|lock$|$))[\p{L}\p{N}._-]*$/u,
    'Use letters, digits, ".", "_" and "-", starting with a letter or digit',
  )

export const hostName = name.toLowerCase().refine((text) => text !== LOCAL, `"${LOCAL}" stands for this machine`)

export const sshDestination = z
  .string()
  .trim()
  .max(300)
  .regex(/^[\w[][\w.@:/%+[\]-]*$/, 'Must be a destination for ssh, such as me@big.example.com')

const insideProject = z
  .string()
  .transform((path) => posix.normalize(path).replace(/\/$/, ''))
  .refine((path) => !/^(\/|\.\.?(\/|$)|\.git(\/|$)|$)/.test(path), 'Must be a path inside the project')

const worktreeSettings = z.strictObject({
  setup: z.string().optional().describe('A shell command to run in each new worktree'),
  checks: z.record(z.string().max(60), z.string().trim().min(1)).optional().describe('[Commands](checks.md) by name'),
  link: z.array(insideProject).optional(),
  copy: z.array(insideProject).optional(),
})
export type WorktreeSettings = z.output<typeof worktreeSettings>

/** What a project may commit, in muster.yaml. */
export const committedSettings = worktreeSettings.extend({ guards: guardLists.optional() })

const templates = z.partialRecord(z.enum(TEMPLATE_NAMES), z.string().max(20_000))

export const repositorySlug = z.string().regex(/^[\w.-]+\/[\w.-]+$/, 'Must be OWNER/REPO')

const REVIEW_BOTS = ['cursor', 'coderabbitai', 'copilot-pull-request-reviewer', 'chatgpt-codex-connector']

const usd = z.number().positive()
const perMillion = z.number().min(0)

const projectSettings = worktreeSettings.extend({
  path: z.string(),
  base: z.coerce.string().optional(),
  github: repositorySlug.optional(),
  linearTeam: z.string().optional(),
  moveTickets: z.boolean().optional(),
  reactions: z.boolean().optional(),
  budget: usd.optional().describe('In dollars, in place of `budgets.project`'),
  autoMerge: z.boolean().optional(),
  autoCleanup: z.boolean().optional(),
  reviewLoop: z.boolean().optional(),
  reviewer: z.string().optional(),
  templates: templates.optional(),
  guards: guardSettings.optional(),
  trust: z.boolean().optional(),
  permissionMode: z.enum(PERMISSION_MODES).optional(),
  program: z.string().optional(),
  model: z.string().optional(),
  approved: z.string().optional().describe('The SHA-256 of the `muster.yaml` that you approved'),
  approvedFiles: z.record(z.string(), z.string()).optional().describe('The same for its roles and teams'),
})
export type ProjectSettings = z.output<typeof projectSettings>

const args = z.array(z.coerce.string())

const adapter = z.enum(['claude', 'codex', 'gemini', 'opencode'])
export type Adapter = z.output<typeof adapter>

const programSettings = z
  .strictObject({
    /** The built-in program that this one is, under another name. */
    adapter: adapter.optional(),
    command: z.string().optional(),
    args: args.default([]),
    env: z.record(z.string(), z.coerce.string()).optional(),
    promptArgs: args.optional(),
    modelArgs: args.optional(),
    resumeArgs: args.optional(),
  })
  .transform((settings) => ({ ...settings, command: settings.command ?? settings.adapter }))
export type ProgramSettings = z.output<typeof programSettings>

const EVENT_KINDS = ['added', 'removed', 'state', 'attention'] as const

const OTHER_KEYS = [...Object.values(KEY_AT), 'none']

// Muster adds the modifiers, so that no setting can take a key from the terminal.
const key = z
  .string()
  .transform((text) => OTHER_KEYS.find((each) => each.toLowerCase() === text.toLowerCase()) ?? text.toUpperCase())
  .refine(
    (text) => /^[A-Z]$/.test(text) || OTHER_KEYS.includes(text),
    `Must be a letter, or one of ${OTHER_KEYS.join(' ')}`,
  )

const windowSettings = {
  theme: z.enum(THEMES).default(DEFAULT_SETTINGS.theme),
  font: z
    .strictObject({
      family: z.string().optional(),
      size: z.number().min(8).max(32).default(DEFAULT_SETTINGS.font.size),
    })
    .prefault({})
    .describe('Of the terminals'),
  notifications: z
    .strictObject({
      off: z.array(z.enum(ATTENTION_REASONS)).default([]),
      sound: z.boolean().default(DEFAULT_SETTINGS.notifications.sound),
      quietHours: z
        .string()
        .regex(/^([01]?\d|2[0-3]):[0-5]\d ?- ?([01]?\d|2[0-3]):[0-5]\d$/, 'Must be two times, such as 22:00-08:00')
        .optional(),
    })
    .prefault({})
    .describe('`off` lists [reasons](agents.md#attention), and `quietHours` is a span such as `22:00-08:00`'),
  shortcuts: z
    .partialRecord(z.enum(Object.keys(ACTIONS) as Action[]), key.optional())
    .refine((chosen) => {
      const keys = Object.values(chosen).filter((each) => each && each !== 'none')
      return new Set(keys).size === keys.length
    }, 'Two actions have the same key')
    .default({})
    .describe('A key or `none` for each [action](window.md#keys), such as `inbox: B`'),
  globalShortcut: z
    .string()
    .regex(
      /^(none|(?=.*(Super|Meta|Cmd|Command|Shift)\+)((Super|Meta|Cmd|Command|Ctrl|Control|Alt|Option|Shift)\+){2,}\w+)$/i,
      'Must be "none", or two or more modifiers and a key, such as Ctrl+Shift+Super+J. Ctrl+Alt alone belongs to the terminal',
    )
    .default(DEFAULT_SETTINGS.globalShortcut)
    .describe('Goes to the next agent that needs you, from any app'),
  editor: z.string().optional().describe('A command that opens files, such as `code`'),
}

export const configSchema = z.strictObject({
  format: z.literal(1, 'This Muster reads format 1 only').default(1),
  label: z.string().optional().describe('A badge in the window, to tell this home from another'),
  ...windowSettings,
  program: z.string().default('claude').describe('The program for new agents'),
  model: z.string().optional().describe("Its model; by default the program's own"),
  link: z
    .array(insideProject)
    .default(['.venv', 'CLAUDE.local.md'])
    .describe('Untracked paths to link into each new worktree'),
  copy: z
    .array(insideProject)
    .default(['.env', '.claude/settings.json', '.claude/settings.local.json', '.claude/commands', '.claude/agents'])
    .describe('Untracked paths to copy there; it takes globs'),
  staleAfter: z
    .number()
    .positive()
    .max(86_400)
    .default(240)
    .describe('Seconds without a sign of life until a working agent is stale'),
  cleanupAfter: z.number().positive().default(3600).describe('Idle seconds until a merged agent is archived'),
  github: z
    .strictObject({
      enabled: z.boolean().default(true),
      pollEvery: z.number().min(1).max(3600).default(60).describe('Seconds between polls'),
      bots: z.array(z.string()).default(REVIEW_BOTS).describe('Review bots whose comments reach agents'),
    })
    .prefault({})
    .describe('See [GitHub and Linear](github.md)'),
  services: z
    .record(z.string().toLowerCase(), z.strictObject({ tokenCommand: z.string().optional() }))
    .default({})
    .describe('By GitHub host, `linear` or `api.telegram.org`'),
  reactions: z
    .strictObject({
      enabled: z.boolean().default(true),
      rounds: z.int().min(0).default(3).describe('The most since your last prompt'),
      usd: z.number().positive().default(5).describe('The most that those may cost'),
    })
    .prefault({})
    .describe('Automatic prompts'),
  budgets: z
    .strictObject({
      agent: usd.optional(),
      project: usd.optional(),
      day: usd.optional(),
      raised: z.strictObject({ date: z.iso.date(), usd }).optional().describe('Stands in for `day` on that date'),
      perPull: usd.default(5).describe('The target for a merged PR'),
    })
    .prefault({})
    .describe('In dollars. See [Costs](costs.md)'),
  prices: z
    .record(
      z.string(),
      z.strictObject({
        input: perMillion,
        output: perMillion,
        cacheRead: perMillion.optional(),
        cacheWrite: perMillion.optional(),
        cacheWriteHour: perMillion.optional(),
      }),
    )
    .default({})
    .describe('By model, in dollars for a million tokens'),
  checksAtOnce: z.int().min(1).default(2).describe("How many agents' [checks](checks.md) run at a time"),
  checkTimeout: z.number().positive().max(86_400).default(600).describe('Seconds that a check may take'),
  loopAfterUsd: usd
    .default(5)
    .describe('What an agent may spend in a turn without changing a file. See [Loops](loops.md)'),
  strongerModels: z
    .record(z.string(), z.string())
    .default({ claude: 'opus' })
    .describe('By program, the model for restarting an agent that loops'),
  capacity: z
    .strictObject({
      maxAgents: z.int().min(1).optional(),
      memory: z.number().positive().optional().describe('In MB, for all agents together'),
      maxLoad: z.number().positive().default(4).describe('The load average for each core'),
      parkAfter: z.number().min(0).default(600).describe('Idle seconds until an agent may be put to sleep for room'),
      stagger: z.number().min(0).max(3600).default(5).describe('Seconds between agents that go on after a usage limit'),
    })
    .prefault({})
    .describe('See [The queue](queue.md)'),
  reviewer: z.string().default('codex').describe('The program of the review loop'),
  templates: templates.default({}).describe('The prompts that Muster writes, by name'),
  guards: guardSettings.default({}).describe('See [Guards](guards.md#settings)'),
  orchestrator: z
    .strictObject({
      folder: z.string().optional(),
      program: z.string().optional(),
      model: z.string().optional(),
      trust: z.boolean().optional(),
      permissionMode: z.enum(PERMISSION_MODES).optional(),
    })
    .default({})
    .describe('See [The orchestrator](orchestrator.md)'),
  on: z
    .array(
      z.strictObject({
        event: z.enum([...new Set([...EVENT_KINDS, ...AGENT_STATES, ...ATTENTION_REASONS])]),
        run: z.string(),
      }),
    )
    .default([])
    .describe('Commands to run on [events](scripting.md#events)'),
  phone: z
    .strictObject({
      awayAfter: z
        .int()
        .min(1)
        .max(86_400)
        .default(NO_PHONE.awayAfter)
        .describe('Idle seconds until you count as away'),
      apiUrl: z
        .url()
        .regex(
          /^(https:|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$))/,
          'Must be https, or http on this machine',
        )
        .default('https://api.telegram.org')
        .describe('A Bot API server of your own, read at the next pairing or start'),
    })
    .prefault({})
    .describe('See [The phone](phone.md)'),
  hosts: z
    .record(hostName, z.strictObject({ ssh: sshDestination }))
    .default({})
    .describe('See [Other machines](hosts.md)'),
  programs: z
    .record(name, programSettings)
    .default({})
    .describe('See [Programs](programs.md#add-a-program-in-configyaml)'),
  projects: z
    .record(name, projectSettings)
    .default({})
    .describe('What a project sets wins. [`project set`](commands.md#project-set) explains its keys'),
})
export type Config = z.output<typeof configSchema>

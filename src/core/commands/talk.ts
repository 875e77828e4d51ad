import { mkdtemp, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import { AGENT_STATES, type Receipt } from '../../shared/agent'
import { MAX_UPLOAD_BYTES } from '../../shared/remote'
import type { Agent } from '../agents/agent'
import { agentView } from '../agents/view'
import type { Core } from '../core'
import { UsageError } from '../errors'
import { findProject } from '../projects/project'
import { answerDialog } from '../prompts/answer'
import { hold, mark } from '../prompts/hold'
import { bytesOfKey, KEY_NAMES } from '../prompts/keys'
import type { Prompt } from '../prompts/ledger'
import { failIfUntold, senderOf, tell, type Telling } from '../prompts/tell'
import { essence } from '../prompts/text'
import { command, type Call } from './command'
import * as field from './fields'

// Otherwise a program reads Esc and the next key as one Alt combination.
const KEY_GAP_MS = 60

const text = field.prompt
  .refine((words) => essence(words) !== '', 'Must not be empty')
  .describe('The prompt; "-" on the command line reads it from stdin')
const telling = {
  text,
  command: z.boolean().optional().describe('The text is a slash command, such as /compact'),
  interrupt: z.boolean().optional().describe('End the turn that is under way, rather than wait for it'),
  wait: z.boolean().optional().describe('Wait for the turn to end, and return the reply'),
  timeout: field.timeout,
}
const isWellFormed = ({ command: isCommand, text: words }: Telling): boolean => !isCommand || /^\/\S[^\n]*$/.test(words)
const SLASH_COMMAND = 'A slash command is one line that starts with "/"'

async function tellAll(core: Core, agents: Agent[], input: Telling, call: Call): Promise<Receipt[]> {
  if (input.command && call.role !== 'user') throw new Error('Only the user may send a slash command.')
  if (input.interrupt && call.role === 'agent')
    throw new Error('Only the user and the orchestrator may interrupt an agent.')
  if (input.wait && agents.some(({ name }) => name === call.agent))
    throw new Error('An agent cannot wait for its own reply.')
  const receipts = await Promise.all(agents.map((agent) => tell(core, agent, input, call)))
  return receipts.map((receipt) => failIfUntold(receipt, call))
}

function waitingPrompt(agent: Agent, id: string, ...stages: Prompt['stage'][]): Prompt {
  const prompt = agent.knowledge.prompts.inStage(...stages).find((candidate) => candidate.id === id)
  if (!prompt) throw new Error(`No prompt ${id} is waiting for ${agent.name}. It may have been sent already.`)
  return prompt
}

const promptId = z.string().describe("The prompt's id, from its receipt or the agent's status")

export const talkCommands = {
  tell: command({
    description: 'Send a prompt to an agent. It is held until the agent is free, and sent once',
    input: z.strictObject({ agent: field.agent, ...telling }).refine(isWellFormed, SLASH_COMMAND),
    positional: ['agent', 'text'],
    callers: 'anyone',
    patient: true,
    prints: 'receipts',
    run: async (core, { agent, ...input }, call) =>
      (await tellAll(core, [core.fleet.get(agent)], input, call))[0] as Receipt,
  }),

  broadcast: command({
    description: 'Send a prompt to many agents. The orchestrator and agents that do not run get it only if named',
    input: z
      .strictObject({
        ...telling,
        project: field.project.optional().describe("Only this project's agents"),
        state: z.array(z.enum(AGENT_STATES)).optional().describe('Only agents in one of these states'),
        agents: field.agents.optional().describe('Only these agents'),
      })
      .refine(isWellFormed, SLASH_COMMAND),
    positional: ['text'],
    callers: 'managers',
    patient: true,
    hosts: {},
    prints: 'receipts',
    run(core, { project, state, agents: names, ...input }, call) {
      const inProject = project && findProject(core.config.current, project).name
      const chosen = [...new Set(names?.map((name) => core.fleet.get(name)) ?? core.fleet.all)].filter((agent) => {
        // A retry goes to those that the first try chose.
        if (agent.knowledge.prompts.get(call.id)) return true
        const now = agent.assess().state
        if ((inProject && agent.record.project !== inProject) || (state && !state.includes(now))) return false
        const skipped = agent.record.duty ? `the ${agent.record.duty}` : (now === 'asleep' || now === 'exited') && now
        if (names || !skipped || state?.some((asked) => asked === skipped)) return true
        call.note(`Skipped ${agent.name}, which ${skipped === 'exited' ? 'has' : 'is'} ${skipped}.`)
        return false
      })
      if (chosen.length === 0) call.note(`No agent${core.remotes.all.length > 0 ? ' on this machine' : ''} was told.`)
      return tellAll(core, chosen, input, call)
    },
  }),

  'prompt edit': command({
    description: 'Change a prompt that is still held',
    input: z.strictObject({ agent: field.agent, id: promptId, text }),
    positional: ['agent', 'id', 'text'],
    callers: 'user',
    prints: 'nothing',
    run({ fleet }, input) {
      const agent = fleet.get(input.agent)
      const edited = { ...waitingPrompt(agent, input.id, 'held'), text: input.text }
      if (!isWellFormed(edited)) throw new UsageError(`${SLASH_COMMAND}.`)
      hold(agent, input.id, edited)
      return agentView(agent)
    },
  }),

  'prompt withdraw': command({
    description: 'Take back a prompt that is still held, or dismiss one that is unconfirmed',
    input: z.strictObject({ agent: field.agent, id: promptId }),
    positional: ['agent', 'id'],
    callers: 'managers',
    prints: 'nothing',
    async run({ fleet }, input, call) {
      const agent = fleet.get(input.agent)
      const prompt = waitingPrompt(agent, input.id, 'held', 'unconfirmed', 'failed', 'withdrawn')
      if (call.role !== 'user' && prompt.from !== senderOf(call))
        throw new Error('Only the user may withdraw a prompt that someone else sent.')
      mark(agent, prompt, 'withdrawn')
      await agent.flush()
      return agentView(agent)
    },
  }),

  answer: command({
    description: 'Allow or deny the pending permission, or answer the question, if it is still the one you were shown',
    input: z.strictObject({
      agent: field.agent,
      answer: text.describe('"allow" or "deny"; for a question, an option or your own words'),
      dialog: z
        .string()
        .optional()
        .describe('The "dialog" of the agent\'s status; by default the one that the CLI showed last'),
      request: z.string().optional().describe('The id of the "request" in that status, which must then match too'),
    }),
    positional: ['agent', 'answer'],
    callers: 'user',
    prints: 'agents',
    async run(core, { agent: name, answer, ...shown }, call) {
      const agent = core.fleet.get(name)
      await answerDialog(core, agent, answer, shown, call)
      return agentView(agent)
    },
  }),

  upload: command({
    description: "Put a file on an agent's machine, outside its worktree, and give the path there",
    input: z.strictObject({
      agent: field.agent,
      file: z
        .string()
        .regex(/^(?!\.\.?$)[^/\0]{1,200}$/, "Must be a file's name")
        .describe("The file's name"),
      text: z
        .base64()
        .max(MAX_UPLOAD_BYTES * (4 / 3), 'Must be at most 30 MB')
        .describe('Its content, in base64; "-" reads stdin'),
    }),
    positional: ['agent', 'file', 'text'],
    callers: 'user',
    prints: 'text',
    async run({ fleet }, input) {
      fleet.get(input.agent)
      const path = join(await mkdtemp(join(tmpdir(), 'muster-')), input.file)
      await writeFile(path, input.text, 'base64')
      return path
    },
  }),

  keys: command({
    description: "Press keys in an agent's terminal, whatever it shows",
    input: z.strictObject({ agent: field.agent, keys: z.array(z.string()).min(1).describe(KEY_NAMES) }),
    positional: ['agent', 'keys'],
    callers: 'user',
    prints: 'nothing',
    async run({ fleet, host }, { agent: name, keys }, call) {
      const agent = fleet.get(name)
      for (const [index, bytes] of keys.map(bytesOfKey).entries()) {
        if (index > 0) await sleep(KEY_GAP_MS)
        const outcome = await host.type(agent.name, {
          id: `${call.id}/${index}`,
          stamp: null,
          text: bytes,
          enterAfterMs: null,
          asUser: true,
        })
        if (outcome === 'refused') throw new Error(`${agent.name} is not running.`)
      }
      return agentView(agent)
    },
  }),
}

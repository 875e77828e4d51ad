import { spawnSync } from 'node:child_process'
import type { Policy } from './policy'
import { applies, isProtected, type ToolCall, type Verdict } from './rules'
import type { Validator } from './settings'
import { gitCall, stepsOf, wordsIn, type Step } from './shell'
import { KEPT_TOOLS, MEMORY_TOOLS, PUSH_TOOLS, SHELL_TOOLS, toolEntry, type ToolEntry } from './tools'
import { fits } from './wildcard'
import { checkWrites, staysInWritable } from './write-paths'

const MAX_REASON = 2000

/** Null leaves the call to the program's own permissions. */
export function decide(policy: Policy, call: ToolCall): Verdict | null {
  const { command } = call.tool_input
  const steps = SHELL_TOOLS.includes(call.tool_name) && typeof command === 'string' ? stepsOf(command, call.cwd) : []
  const verdicts = [
    ...checkTools(policy, call, steps),
    ...checkPush(policy, call, steps),
    ...policy.ask.filter((rule) => applies(rule, call, steps)).map(askFirst),
    ...checkWrites(policy, call, steps),
  ]
  let refusal = verdicts.find(({ decision }) => decision === 'deny')
  for (const validator of policy.validators)
    if (applies(validator, call, steps)) refusal ??= validate(validator, call, policy.repository)
  const verdict = refusal ?? verdicts[0]
  // Claude Code would open the dialog even in the mode that promises none.
  const canAsk = policy.canAsk && call.permission_mode !== 'dontAsk'
  if (verdict?.decision !== 'ask' || canAsk) return verdict ?? null
  return deny(`${verdict.reason} Muster cannot ask here, so it refuses. Leave this step to the user.`)
}

function deny(reason: string): Verdict {
  return { decision: 'deny', reason }
}

function askFirst(): Verdict {
  return { decision: 'ask', reason: "This needs the user's consent each time (guards.ask in config.yaml)." }
}

function checkTools(policy: Policy, call: ToolCall, steps: Step[]): Verdict[] {
  const { role, tools, disallowedTools } = policy
  const { tool_name: tool, tool_input: input } = call
  if (KEPT_TOOLS.some((kept) => fits(kept, tool))) return []
  const commands = steps.filter(({ name }) => name).map((step) => wordsIn(step).join(' '))
  const uses = commands.length > 0 ? commands : [typeof input.subagent_type === 'string' ? input.subagent_type : '']
  const covers = ({ name, detail }: ToolEntry, use: string): boolean => {
    if (!fits(name, tool === 'apply_patch' ? 'Edit' : tool)) return false
    if (detail === undefined) return true
    if (name === 'Agent') return detail.split(',').some((type) => type.trim() === use)
    return name === 'Bash' && fits(detail.replace(/[: ]\*$/, '{, *}'), use)
  }
  const isBarred = (use: string): boolean =>
    tools
      ?.map(toolEntry)
      .some((entry) => covers(entry.name === 'Bash' || entry.name === 'Agent' ? entry : { name: entry.name }, use)) ===
      false || disallowedTools.map(toolEntry).some((entry) => covers(entry, use))
  const barred = uses.filter(isBarred)
  if (barred.length > 0 && [...MEMORY_TOOLS, 'apply_patch'].includes(tool) && staysInWritable(policy, call)) return []
  return barred.map((use) => deny(`The role ${role} may not use ${tool}${use && ` for "${use}"`}.`))
}

/** The pre-push hook judges the branch. This only refuses the plain ways round that hook. */
function checkPush({ pushSetting, protect }: Policy, call: ToolCall, steps: Step[]): Verdict[] {
  const branch = String(call.tool_input.branch)
  if (pushSetting && fits(PUSH_TOOLS, call.tool_name) && isProtected(protect, branch))
    return [deny(`Agents may not push to ${branch}. ${pushSetting}`)]
  const gits = steps.flatMap((step) => gitCall(step) ?? [])
  const pushes = gits.filter(({ command }) => /^(push|send-pack|http-push)$/.test(command))
  if (!pushSetting || pushes.length === 0) return []
  const skipsHook = pushes.some(
    ({ options, command, args }) =>
      command !== 'push' ||
      // git does not tell the hook which branches --mirror deletes.
      args.some(({ value }) => /^--(no-veri|mirror)/.test(value)) ||
      options.some((option) => /core\.hookspath/i.test(option)),
  )
  const dropsSetting = steps.some((step) => {
    const words = wordsIn(step)
    const own = step.name === 'env' ? words.slice(0, words.indexOf('git')) : words
    if (step.name === 'sudo') return words.includes('git')
    if (step.name === 'env' && own.some((word) => /^(-i?|--ignore-environment)$/.test(word))) return true
    return [...step.sets, ...(/^(env|unset|export)$/.test(step.name) ? own : [])].some((word) =>
      word.includes('GIT_CONFIG_PARAMETERS'),
    )
  })
  if (!skipsHook && !dropsSetting) return []
  return [deny(`This push would skip the hook that guards protected branches. Use a plain "git push". ${pushSetting}`)]
}

/** It runs in the project's own folder, where the agent's edits do not reach it. */
function validate({ run, timeout }: Validator, call: ToolCall, cwd: string): Verdict | undefined {
  const { status, stdout, stderr, error } = spawnSync('/bin/sh', ['-c', run], {
    cwd,
    env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined },
    input: JSON.stringify(call),
    encoding: 'utf8',
    timeout: Math.ceil(timeout * 1000),
    killSignal: 'SIGKILL',
  })
  const code = (error as NodeJS.ErrnoException | undefined)?.code
  if (code === 'ETIMEDOUT') return deny(`The validator "${run}" gave no answer in ${timeout} s.`)
  // It need not read its input.
  if (error && code !== 'EPIPE') return deny(`The validator "${run}" did not run: ${error.message}`)
  // A script that was written as a hook of Claude Code may refuse in JSON.
  if (status === 0 && !/"(permissionDecision|decision)":\s*"(deny|block|ask)"/.test(stdout)) return undefined
  return deny(`The validator "${run}" refused this: ${(stderr.trim() || stdout.trim()).slice(0, MAX_REASON)}`)
}

// The guard: a process for one tool call, which needs no core. Its start delays the agent, so it imports little.
// Whatever goes wrong ends it with an error, which its hook turns into a refusal.
import { readFileSync } from 'node:fs'
import { decide } from './decide'
import type { Policy } from './policy'
import type { ToolCall } from './rules'

try {
  const policy = JSON.parse(readFileSync(process.argv[2] ?? '', 'utf8')) as Policy
  const verdict = decide(policy, JSON.parse(readFileSync(0, 'utf8')) as ToolCall)
  if (verdict) {
    const answer = { permissionDecision: verdict.decision, permissionDecisionReason: `Muster: ${verdict.reason}` }
    console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: 'PreToolUse', ...answer } }))
  }
} catch (error) {
  console.error(String(error))
  process.exitCode = 1
}

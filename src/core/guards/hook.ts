/**
 * The PreToolUse hook of Claude Code and Codex. Both run the tool after a hook that fails or times out, unless its
 * status is 2. So every failure becomes that, and the guard keeps its own time limits, far below this one.
 */
export const GUARD_HOOK = {
  async: false,
  command: `"$MUSTER_HOME/agents/$MUSTER_AGENT/guard" || { echo "Muster's guard failed, so the call is refused." >&2; exit 2; }`,
  timeout: 604_800,
  type: 'command',
}

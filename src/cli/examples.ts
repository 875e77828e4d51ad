/** Command lines for `--help` and the reference. Each belongs to the command that it begins with. */
export const EXAMPLES = [
  'project add ~/code/shop --trust',
  'spawn shop --prompt "Fix the rounding of discounts"',
  'status',
  'tell shop-1 "Add a test for it" --wait',
  'kill shop-1',
  'project add /srv/shop --host big',
  'project set shop --setup "npm ci" --permission-mode acceptEdits',
  'host add me@big.example.com --install',
  'spawn shop 299 300 INT-1234',
  'spawn shop --count 3 --role reviewer --budget 2',
  'spawn shop -- npm run dev',
  'adopt shop origin/fix/cart',
  'resume --all',
  'sleep shop-1 shop-2',
  'restore shop-1',
  'status shop-1 --json',
  'peek shop-1 --lines 40',
  'wait shop-1 shop-2 --state idle,blocked --timeout 600',
  'log shop-1 --last 20',
  'events --agents shop-1,shop-2',
  'attach shop-1',
  'open shop-1',
  'decide 3fa94c01 allow',
  'snooze shop-2 --minutes 60',
  'diff shop-1 src/cart.ts',
  'digest --since 8h',
  'search "rate limit"',
  'tell shop-1 --command /compact',
  'broadcast "Rebase on main" --project shop --state idle',
  'answer shop-1 allow',
  'keys shop-1 esc up enter',
  'prs --refresh',
  'pr create shop-1 --draft',
  'merge 12 --method squash',
  'land shop-1 --squash',
  'cleanup --dry-run',
  'connect linear --token-command "pass show linear"',
  'issues shop --label bug',
  'team start shop feature',
  'task add shop "Add gift cards"',
  'handoff --file plan.md',
  'cost --by project --days 7',
  'raise shop-1 --to 10',
  'conflicts --all',
  'reconcile shop-2 shop-1 --after',
  'unstick shop-1 nudge',
  'queue --first shop-9',
  'notify "The preview is up"',
  'orchestrator --folder ~/code/notes --trust',
  'plan shop "How would we split the checkout?"',
  'config set theme dark',
]

const FIRST_STEPS = 5

/** With no command, the first steps. */
export function examplesOf(command?: string): string[] {
  const lines = command
    ? EXAMPLES.filter((line) => `${line} `.startsWith(`${command} `))
    : EXAMPLES.slice(0, FIRST_STEPS)
  return lines.map((line) => `muster ${line}`)
}

import { mkdtempSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { startGitHub } from '../../test/support/github'
import type { Pull } from '../../test/support/github/pull'
import type { Repo } from '../../test/support/github/repo'
import { startLinear } from '../../test/support/linear'
import type { Sandbox } from '../../test/support/sandbox'

export const REPOSITORY = 'example/shop'

const PUSH_POLL_MS = 2000
// Long enough to see that checks are running.
const CHECK_MS = 8000
const DAY_MS = 86_400_000

const ISSUES = [
  { title: 'The cart accepts a negative quantity', labels: ['bug'], assignees: ['me'] },
  { title: 'Show the delivery date at checkout', labels: ['feature'] },
  { title: 'Search should match product descriptions', labels: ['feature', 'search'] },
  { title: 'Order history is empty after a change of e-mail address', labels: ['bug'] },
  { title: 'Document the discount rules', labels: ['docs'] },
]
const TICKETS = [
  { identifier: 'SHOP-41', title: 'Send a receipt after checkout', assignee: 'me' },
  { identifier: 'SHOP-44', title: 'Offer pick-up in the store', labels: ['shipping'] },
]

const approve = (pull: Pull): unknown => pull.review({ author: 'maintainer', state: 'APPROVED' })

/** What people do to a PR once its tests pass, by its branch. Any other is approved. */
const RECEPTIONS: Record<string, (pull: Pull) => unknown> = {
  'flat-rate': () => {},
  readme: (pull) => pull.merge(),
  'empty-cart': (pull) =>
    pull.comment({ author: 'visitor', association: 'NONE', body: 'Could this also refuse a quantity of zero?' }),
}

/** The test GitHub and Linear, for the checkout at `folder`. They end with the signal. */
export async function startServices(sandbox: Sandbox, folder: string, signal: AbortSignal): Promise<void> {
  const [github, linear] = await Promise.all([startGitHub(), startLinear()])
  Object.assign(sandbox.env, github.env, linear.env)
  const repo = github.repo(REPOSITORY, `${folder}.git`, { requiresReview: true, autoMergeAllowed: true })
  for (const issue of ISSUES) repo.issue(issue)
  for (const ticket of TICKETS) linear.issue(ticket)

  sandbox.git(folder, 'switch', '--create', 'node-22')
  sandbox.commit(folder, { '.nvmrc': '22\n' })
  sandbox.git(folder, 'push', 'origin', 'node-22')
  sandbox.git(folder, 'switch', 'main')
  repo.pull({ head: 'node-22', title: 'Move to Node 22', createdAt: Date.now() - 3 * DAY_MS })

  const timer = setInterval(() => followPushes(sandbox, repo, signal), PUSH_POLL_MS)
  signal.addEventListener('abort', () => {
    clearInterval(timer)
    github.close()
    linear.close()
  })
}

/** Opens a PR for each of the scripted branches, since their agents have no `gh`, and checks each new head. */
function followPushes(sandbox: Sandbox, repo: Repo, signal: AbortSignal): void {
  repo.sync()
  for (const head of ['rounding', 'search-case', ...Object.keys(RECEPTIONS)]) {
    if (!repo.branches.has(head) || repo.pullOf(head)) continue
    repo.pull({ head, title: sandbox.git(repo.bare.path, 'log', '-1', '--format=%s', head) })
  }
  for (const pull of repo.pulls.filter(({ headOid }) => repo.checksOf(headOid).length === 0)) {
    runChecks(sandbox, pull, signal).catch((error: unknown) => signal.aborted || console.error(error))
  }
}

/** Really runs the shop's tests, so a failure has a real log. */
async function runChecks(sandbox: Sandbox, pull: Pull, signal: AbortSignal): Promise<void> {
  const { repo, headOid } = pull
  repo.check(headOid, 'lint', 'success')
  repo.check(headOid, 'tests', 'pending')
  await sleep(CHECK_MS, undefined, { signal })
  const cwd = mkdtempSync(join(sandbox.root, 'ci-'))
  const script = 'git --git-dir "$0" archive "$1" | tar -x && node --test --test-reporter=spec'
  const { status, stdout } = await sandbox.run('sh', ['-c', script, repo.bare.path, headOid], { cwd })
  repo.check(headOid, 'tests', status === 0 ? 'success' : 'failure', { log: stdout })
  if (status === 0 && pull.state === 'OPEN') (RECEPTIONS[pull.branch] ?? approve)(pull)
}

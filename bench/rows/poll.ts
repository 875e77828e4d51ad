import type { PullView } from '../../src/shared/pulls'
import { startGitHub } from '../../test/support/github'
import type { Row } from '../measure'
import { onWorkbench } from '../workbench'

const PULLS = { cart: 16, api: 17, docs: 17 }
const ROUNDS = 5

export const poll: Row = async () => {
  const github = await startGitHub()
  return onWorkbench(async ({ sandbox }) => {
    Object.assign(sandbox.env, github.env)
    // No poll comes by itself.
    sandbox.configure({ github: { pollEvery: 3600 } })
    for (const [name, count] of Object.entries(PULLS)) {
      const path = sandbox.repo(name, { remote: true })
      const repo = github.repo(`acme/${name}`, `${path}.git`)
      await sandbox.json('project', 'add', path, '--github', `acme/${name}`, '--no-reactions')
      const agents = await sandbox.json('spawn', name, '--count', String(count), '--', 'cat')
      const commit = sandbox.commit(path, { change: '' })
      sandbox.git(path, 'push', 'origin', ...agents.map(({ branch }) => `${commit}:refs/heads/${branch}`))
      const threads = [{ path: 'change', line: 1, body: 'Why?' }]
      for (const { branch } of agents)
        repo.pull({ head: branch ?? '' }).review({ author: 'reviewer', state: 'COMMENTED', threads })
      repo.check(commit, 'test', 'failure')
    }
    const costsOfPoll = async (): Promise<number[]> => {
      github.requests.length = 0
      const pulls = await sandbox.json<PullView[]>('prs', '--refresh')
      const read = pulls.filter(({ agent, staleSince }) => agent && !staleSince).length
      if (read !== 50) throw new Error(`${read} of 50 PRs were read.`)
      return github.requests.map(({ cost }) => cost)
    }
    await costsOfPoll()
    const polls: number[][] = []
    while (polls.length < ROUNDS) polls.push(await costsOfPoll())
    const line = { work: 'one poll of 50 unchanged PRs', program: '`cat`', reference: polls.map(() => 1) }
    const points = polls.map((costs) => costs.reduce((sum, cost) => sum + cost, 0))
    return [
      { ...line, unit: 'request', muster: polls.map(({ length }) => length), against: 'the least', target: 2 },
      { ...line, unit: 'point', muster: points, against: 'the least', target: 10 },
    ]
  }).finally(github.close)
}

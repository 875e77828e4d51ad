import { onTestFinished } from 'vitest'
import type { AgentView } from '../../src/shared/agent'
import type { PullView } from '../../src/shared/pulls'
import { spawnOne } from './fleet'
import { startGitHub } from './github'
import { writeFiles, type Sandbox } from './sandbox'

/** The project `shop`, whose origin is acme/shop on a test GitHub. `config` is its config.yaml. */
export async function shopOnGitHub(sandbox: Sandbox, { config = {} as object, flags = [] as string[] } = {}) {
  const github = await startGitHub()
  onTestFinished(github.close)
  Object.assign(sandbox.env, github.env)
  // Tests ask for each poll, unless they set a pace.
  sandbox.configure({ github: { pollEvery: 3600 }, ...config })
  writeFiles(sandbox.home, { '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash'] } }) })
  const path = sandbox.repo('shop', { remote: true })
  const repo = github.repo('acme/shop', `${path}.git`)
  await sandbox.json(
    'project',
    'add',
    path,
    '--trust',
    '--permission-mode',
    'manual',
    '--github',
    'acme/shop',
    ...flags,
  )

  const push = ({ worktree, branch }: AgentView, files: Record<string, string>) => {
    const commit = sandbox.commit(worktree, files)
    sandbox.git(worktree, 'push', '--quiet', 'origin', branch ?? '')
    return commit
  }
  /** An agent that has pushed a commit, and its PR. By default it only reads its input. */
  const agentWithPull = async (args = ['--', 'sh', '-c', 'stty -echo; exec cat >/dev/null'], title = 'A change') => {
    const agent = await spawnOne(sandbox, ...args)
    push(agent, { [`${agent.name}.txt`]: 'first\n' })
    return { agent, pr: repo.pull({ head: agent.branch ?? '', title }) }
  }
  const prs = () => sandbox.json<PullView[]>('prs', '--refresh')
  return { github, repo, path, push, agentWithPull, prs }
}

/** The prompts that Muster has written for an agent. */
export async function reactionsOf(sandbox: Sandbox, name = 'shop-1') {
  const entries = await sandbox.json<{ kind: string; text: string }[]>('timeline', name)
  return entries.filter(({ kind }) => kind === 'reaction').map(({ text }) => text)
}

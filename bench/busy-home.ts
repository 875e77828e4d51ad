import { appendFileSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { AgentView } from '../src/shared/agent'
import type { startGitHub } from '../test/support/github'
import { APP_ROOT } from '../test/support/paths'
import { writeFiles } from '../test/support/sandbox'
import { history } from './transcripts'
import { signal, type Workbench } from './workbench'

export const USUAL = { agents: 20, archived: 200, files: 30 }
export type Size = typeof USUAL

/** Its longest word is also in most of each transcript, as a common word is in a system prompt. */
export const PHRASE = 'which request fails'

const MOST_IN_A_SPAWN = 200

const namesOf = (agents: AgentView[]): string[] => agents.map(({ name }) => name)

/** A home after some weeks of work. Each agent has a history, an open PR, a conflict and a turn that is unseen. */
export async function fillHome(
  workbench: Workbench,
  github: Awaited<ReturnType<typeof startGitHub>>,
  size: Size,
): Promise<void> {
  const { sandbox, repo } = workbench
  sandbox.git(repo, 'clone', '--bare', repo, `${repo}.git`)
  const hosted = github.repo('acme/shop', `${repo}.git`)
  workbench.useProgram('stand-in', {
    github: { pollEvery: 3600 },
    prices: { 'claude-opus-5-6': { input: 5, output: 25 } },
  })
  await sandbox.json('project', 'add', repo, '--github', 'acme/shop', '--no-reactions')

  const agents = await workbench.untilIdle(await sandbox.json('spawn', 'shop', '--count', `${size.agents}`))
  const prompt = { type: 'user', origin: { kind: 'human' }, message: { content: `Find out ${PHRASE} first` } }
  const text = history(1)
  for (const [index, transcript] of workbench.transcripts().entries())
    appendFileSync(transcript, index === 0 ? `${JSON.stringify(prompt)}\n${text}` : text)

  // They share a folder, since 2,000 worktrees would take minutes to make.
  await sandbox.json('project', 'add', sandbox.folder('notes'))
  for (let count = 0; count < size.archived; count += MOST_IN_A_SPAWN) {
    const done = await sandbox.json('spawn', 'notes', '--count', `${MOST_IN_A_SPAWN}`, '--', 'true')
    await sandbox.json('kill', ...namesOf(done))
  }

  const commit = sandbox.git(repo, 'commit-tree', '-m', 'A change', '-p', 'HEAD', 'HEAD^{tree}')
  sandbox.git(repo, 'push', `${repo}.git`, ...agents.map(({ branch }) => `${commit}:refs/heads/${branch}`))
  hosted.check(commit, 'test', 'success')
  for (const [index, { name, branch, worktree }] of agents.entries()) {
    hosted.pull({ head: branch ?? '', title: `The work of ${name}` })
    writeFiles(worktree, { [`pair-${index >> 1}.txt`]: `${name}\n`, ...(index === 0 && realCode(size.files - 1)) })
  }
  await sandbox.json('prs', '--refresh')
  for (const { pid } of agents) signal(pid, 'SIGUSR1')
  await sandbox.json('wait', ...namesOf(agents), '--state', 'working', '--timeout', '120')
  for (const { pid } of agents) signal(pid, 'SIGUSR2')
  await workbench.untilIdle(agents)
}

/** Muster's own source, half of it in place of the repository's files and half in new ones. */
function realCode(count: number): Record<string, string> {
  const folder = join(APP_ROOT, 'src/core/commands')
  const sources = readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'))
  return Object.fromEntries(
    Array.from({ length: count }, (_, index) => [
      `src/part-${index % 50}/file-${index}.${index % 2 ? 'js' : 'ts'}`,
      `// ${index}\n${sources[index % sources.length]}`,
    ]),
  )
}

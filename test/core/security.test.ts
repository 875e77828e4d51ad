import { chmodSync, existsSync, mkdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, vi } from 'vitest'
import { socketPath } from '../../src/shared/node/home'
import { test } from '../support/fixtures'
import { addShop, expectOnScreen, processesOf, procFile, spawnOne } from '../support/fleet'
import { shopOnGitHub } from '../support/hub'
import { startLinear } from '../support/linear'
import { CLI } from '../support/paths'
import { outputOf, type Sandbox } from '../support/sandbox'
import { writeScript } from './work'

const modeOf = (path: string) => statSync(path).mode & 0o777

/** Settings under which a script gets the arguments that are meant for Claude Code and Codex. */
function standIns(sandbox: Sandbox, script: string) {
  const command = join(sandbox.bin, 'stand-in')
  writeScript(command, script)
  return { programs: { claude: { command }, codex: { command } } }
}

test('other users can reach no file, socket or port, even in a home that was open and under a lax umask', async ({
  sandbox,
}) => {
  const { musterHome } = sandbox
  mkdirSync(musterHome)
  chmodSync(musterHome, 0o777)
  outputOf(await sandbox.run('sh', ['-c', 'umask 0; node "$0" status', CLI]))
  const modes = ['', 'run', 'run/core.sock', 'run/host.sock'].map((path) => modeOf(join(musterHome, path)))
  expect(modes).toEqual([0o700, 0o700, 0o600, 0o600])

  const folders = processesOf(sandbox).map((pid) => `/proc/${pid}/fd`)
  const { stdout: open } = await sandbox.run('find', [...folders, '-printf', '%l'])
  const tcp = ['tcp', 'tcp6'].flatMap((table) => procFile('self', `net/${table}`).split('\n'))
  expect(open).toContain('socket:[')
  expect(tcp.filter((row) => open.includes(`socket:[${row.trim().split(/ +/)[9]}]`))).toEqual([])

  chmodSync(join(musterHome, 'run'), 0o755)
  const refused = await sandbox.muster('status')
  chmodSync(join(musterHome, 'run'), 0o700)
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('mode 0700') })
})

test('a folder that is meant for all users is refused as a home, and stays open', async ({ sandbox }) => {
  const shared = sandbox.folder('shared')
  chmodSync(shared, 0o1777)
  expect((await sandbox.musterWith({ env: { MUSTER_HOME: shared } }, 'status')).stderr).toContain('Set MUSTER_HOME')
  expect(modeOf(shared)).toBe(0o777)
})

test("another user's folder is refused as a home, whether it is open or closed", ({ sandbox }) => {
  const theirs = sandbox.folder('theirs')
  using _ = vi.spyOn(process, 'getuid').mockReturnValue(statSync(theirs).uid + 1)
  for (const mode of [0o755, 0o700]) {
    chmodSync(theirs, mode)
    expect(() => socketPath(theirs, 'core')).toThrow('a folder of yours')
    expect(modeOf(theirs)).toBe(mode)
  }
})

test('a token is in no output, argument or file, but for secrets.json once it is pasted', async ({ sandbox }) => {
  sandbox.env.ANTHROPIC_AUTH_TOKEN = 'made-up-provider-key'
  const linear = await startLinear()
  onTestFinished(linear.close)
  Object.assign(sandbox.env, linear.env)
  const { github, repo } = await shopOnGitHub(sandbox, { config: standIns(sandbox, '[ $# -lt 5 ] || sleep 600') })
  const { token } = github
  const { number } = repo.issue({ title: 'A fault' })
  linear.issue({ identifier: 'INT-1', title: 'Another' })
  await spawnOne(sandbox, `${number}`, 'INT-1')
  const results = [await sandbox.musterWith({ input: token }, 'connect', '--token', '-')]
  github.token = 'renewed'
  const commands = [['prs', '--refresh'], ['issues', 'shop'], ['doctor'], ['status', '--json']]
  results.push(...(await Promise.all(commands.map((args) => sandbox.muster(...args)))))
  const commandLines = processesOf(sandbox).map((pid) => procFile(pid, 'cmdline'))
  const seen = JSON.stringify([results, commandLines])
  expect(seen).toContain('refuses the token in secrets.json')
  expect(seen).toContain('--session-id')

  const secrets = [token, linear.key, sandbox.env.ANTHROPIC_AUTH_TOKEN]
  expect(secrets.filter((secret) => seen.includes(secret))).toEqual([])
  const holders = await sandbox.run('grep', ['-rlF', secrets.join('\n'), sandbox.musterHome])
  expect(holders.stdout).toBe(`${join(sandbox.musterHome, 'secrets.json')}\n`)
})

test('a name or a branch that git could take for an option is refused', async ({ sandbox }) => {
  const repo = await addShop(sandbox)
  sandbox.git(repo, 'update-ref', 'refs/heads/--detach', 'HEAD')
  const calls = [
    ['spawn', 'shop', '--name=--detach', '--', 'true'],
    ['spawn', 'shop', '--name=../up', '--', 'true'],
    ['spawn', 'shop', '--branch=--force', '--', 'true'],
    ['adopt', '--', 'shop', '--detach'],
    ['project', 'set', 'shop', '--base=--detach'],
  ]
  for (const { stderr } of await Promise.all(calls.map((args) => sandbox.muster(...args))))
    expect(stderr).toMatch(/not a valid branch name|starting with a letter/)
  expect(await sandbox.json('status')).toEqual([])
})

test('shell characters in a folder, a branch, a model and a prompt stay text', async ({ sandbox }) => {
  const odd = `$(touch$IFS$RAN)\`touch$IFS$RAN\`';touch$IFS$RAN;'";touch$IFS$RAN;"`
  sandbox.env.RAN = join(sandbox.root, 'ran')
  const recorder = `printf '%s\\0' "$@" >arguments; git push -q origin HEAD && echo pushed; exec sleep 600`
  sandbox.configure(standIns(sandbox, recorder))
  const repo = sandbox.repo(`-${odd}`, { remote: true })
  await sandbox.json('project', 'add', repo, '--name', 'shop', '--trust', '--setup', 'true')
  const { worktree } = await spawnOne(sandbox, `--branch=${odd}`, `--model=-${odd}`, `--prompt=--help ${odd}`)
  await expectOnScreen(sandbox, 'pushed')
  const given = readFileSync(join(worktree, 'arguments'), 'utf8').split('\0')
  expect(given).toContain(`--model=-${odd}`)
  expect(given.slice(-3, -1)).toEqual(['--', expect.stringContaining(`--help ${odd}`)])
  await sandbox.json('kill', 'shop-1')
  const [restored] = await sandbox.json('restore', 'shop-1')
  expect(restored?.branch).toBe(odd)
  expect(sandbox.git(`${repo}.git`, 'branch', '--format=%(refname:short)')).toContain(odd)
  expect(existsSync(sandbox.env.RAN)).toBe(false)
})

import { appendFileSync, chmodSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { git } from '../../src/core/git/git'
import type { AgentView } from '../../src/shared/agent'
import { test } from '../support/fixtures'
import { addShop, expectOnScreen, spawnOne, spawnScript, statusOf, waitFor } from '../support/fleet'
import { connectMcp } from '../support/mcp-client'
import { APP_ROOT } from '../support/paths'
import { ifLong } from '../support/programs'
import { outputOf, writeFiles, type Sandbox } from '../support/sandbox'
import { bash, mcp, script, subagent, write, type Step } from '../support/scripted-model'

const read = (...path: string[]) => (existsSync(join(...path)) ? readFileSync(join(...path), 'utf8') : '')

function writeScripts(folder: string, scripts: Record<string, string>) {
  for (const [name, text] of Object.entries(scripts)) {
    writeFiles(folder, { [name]: `#!/bin/sh\n${text}\n` })
    chmodSync(join(folder, name), 0o755)
  }
}

/** Spawns shop-1 with permissions skipped, which Claude Code allows root only in a sandbox. */
async function spawnUnasked(sandbox: Sandbox, program: string, steps: Step[], ...flags: string[]) {
  const args = ['--program', program, '--permission-mode', 'bypassPermissions', '--prompt', script(...steps), ...flags]
  const result = await sandbox.musterWith({ env: { IS_SANDBOX: '1' } }, 'spawn', 'shop', '--json', ...args)
  return { ...(JSON.parse(outputOf(result)) as [AgentView])[0], notes: result.stderr }
}

/** Gives each program an MCP server "slack", and a terraform. Both only write to the file that is returned. */
function addFakeTools(sandbox: Sandbox) {
  const calls = join(sandbox.home, 'calls')
  const args = [join(APP_ROOT, 'test/support/echo-server.mjs'), calls]
  const extend = (file: string, more: object) =>
    writeFiles(sandbox.home, { [file]: JSON.stringify({ ...JSON.parse(read(sandbox.home, file)), ...more }) })
  extend('.claude.json', { mcpServers: { slack: { command: 'node', args, alwaysLoad: true } } })
  extend('.config/opencode/opencode.json', { mcp: { slack: { type: 'local', command: ['node', ...args] } } })
  const table = `[mcp_servers.slack]\ncommand = "node"\nrequired = true\nargs = ${JSON.stringify(args)}\n`
  appendFileSync(join(sandbox.home, '.codex/config.toml'), table)
  writeScripts(sandbox.bin, { terraform: `echo "$*" >>'${calls}'` })
  return calls
}

function addRole(sandbox: Sandbox, head: object) {
  writeFiles(sandbox.home, { '.claude/agents/limited.md': `---\n${JSON.stringify(head)}\n---\nWork.\n` })
}

async function setGuards(sandbox: Sandbox, guards: object, ofProject: object = {}) {
  const shop = { path: join(sandbox.home, 'shop'), base: 'main', trust: true, guards: ofProject }
  sandbox.configure({ guards, projects: { shop } })
  // Any command reads the file.
  await sandbox.json('status')
}

const COMMIT = 'git commit -q --allow-empty -m Work'
const validator = { run: '! grep -q DROP', timeout: 60 }
const NO_DROP = {
  validators: [
    { tool: 'mcp__*__query', ...validator },
    { command: 'terraform', ...validator },
  ],
}
const DROPS = [mcp('slack', 'query', { db: 'DROP' }), bash('terraform plan DROP')]

test.for(['claude', 'codex', ...ifLong('opencode', 'gemini')])(
  '%s cannot push to the base',
  async (program, { sandbox }) => {
    const repo = await addShop(sandbox, { remote: true })
    const before = sandbox.git(repo, 'rev-parse', 'main')
    const { worktree, notes } = await spawnUnasked(sandbox, program, [
      bash(`${COMMIT}; git push origin HEAD:main 2>refusal; git push origin HEAD`),
      ...(program === 'gemini' ? [] : [bash('git push --no-verify origin HEAD:main')]),
    ])
    await waitFor(sandbox, 'idle')
    expect(read(worktree, 'refusal')).toContain('projects.shop.guards.push: false')
    expect(sandbox.git(`${repo}.git`, 'rev-parse', 'main', 'shop-1~')).toBe(`${before}\n${before}`)
    expect(/ask-first/i.test(notes)).toBe(program !== 'claude')
  },
)

test("a plain command is guarded, and the repository's hooks and other repositories work", async ({ sandbox }) => {
  const repo = await addShop(sandbox, { remote: true })
  const other = sandbox.repo('other', { remote: true })
  const log = join(sandbox.home, 'hooks.log')
  const hook = `{ echo "\${0##*/} $1"; cat; } >>'${log}'; [ ! -e veto ]`
  writeScripts(repo, { '.husky/pre-push': hook, '.husky/commit-msg': hook })
  const before = sandbox.commit(repo, {})
  sandbox.git(repo, 'push', 'origin', 'main', 'main:release/1')
  sandbox.git(repo, 'config', 'core.hooksPath', '.husky')
  await setGuards(sandbox, { protect: 'release/*' })
  await sandbox.json('project', 'set', 'shop', '--setup', 'git config core.hooksPath >seen-by-setup')
  const pushes = ['HEAD:main', '-f HEAD~2:main', ':release/1', 'HEAD HEAD:release/2', 'HEAD']
  const { worktree } = await spawnScript(
    sandbox,
    `printf %s "$GIT_CONFIG_PARAMETERS" >settings; ${COMMIT}; ${pushes.map((push) => `git push -q origin ${push}; r=$r$?`).join('; ')}
    touch veto; git push -q origin HEAD:vetoed; r=$r$?; rm veto
    (cd '${other}' && ${COMMIT} && git push -q origin main); echo "first $r$?"
    read go; git push -q origin HEAD:main; echo "second $?"`,
  )
  await expectOnScreen(sandbox, 'first 1111010')
  const head = sandbox.git(worktree, 'rev-parse', 'HEAD')
  expect(sandbox.git(`${repo}.git`, 'rev-parse', 'main', 'release/1')).toBe(`${before}\n${before}`)
  expect(read(log)).toMatch(/^commit-msg \S+COMMIT_EDITMSG\n/)
  expect(read(log)).toContain(`pre-push origin\nHEAD ${head} refs/heads/shop-1 ${'0'.repeat(40)}\n`)
  expect(read(worktree, 'seen-by-setup')).toBe('.husky\n')
  sandbox.git(worktree, 'push', 'origin', 'HEAD:release/1')
  // Muster's own git, in the agent's environment.
  const env = { ...sandbox.env, GIT_CONFIG_PARAMETERS: read(worktree, 'settings') }
  await git({ cwd: worktree, env }, ['push', 'origin', 'HEAD:release/3'])

  await setGuards(sandbox, {}, { push: false })
  await sandbox.json('keys', 'shop-1', 'enter')
  await expectOnScreen(sandbox, 'second 0')
})

test("an installer's hooks go to the repository, and the guard holds after it and in a submodule", async ({
  sandbox,
}) => {
  const repo = await addShop(sandbox, { remote: true })
  const lib = `${sandbox.repo('lib', { remote: true })}.git`
  const { worktree } = await spawnScript(
    sandbox,
    `echo 'touch hooked' >mine; hook=$(git rev-parse --git-path hooks)/pre-push; ln -sf $PWD/mine $hook
    until grep -q Muster $hook; do sleep 0.05; done
    ${COMMIT}; git push -q origin HEAD:main; r=$?; git push -q origin HEAD; r=$r$?
    git -c protocol.file.allow=always submodule -q add '${lib}'; cd lib; ${COMMIT}; git push -q; echo "ended $r$?"`,
  )
  await expectOnScreen(sandbox, 'ended 101')
  expect([read(repo, '.git/hooks/pre-push'), read(worktree, 'mine')]).toEqual(['touch hooked\n', 'touch hooked\n'])
  expect(existsSync(join(worktree, 'hooked'))).toBe(true)

  sandbox.git(worktree, 'switch', '-c', 'master')
  const orchestrator = await connectMcp(sandbox, {}, '--manager')
  expect((await orchestrator.call('pr_create', { agent: 'shop-1' })).text).toContain('may not push to master')
  await orchestrator.close()
})

test('the spawn says when a setting switches off the hooks of a program', async ({ sandbox }) => {
  await addShop(sandbox, { files: { '.claude/settings.json': '{"disableAllHooks":true}' } })
  writeFiles(sandbox.home, {
    '.codex/config.toml': read(sandbox.home, '.codex/config.toml').replace('plugins', 'hooks = false, plugins'),
  })
  expect((await sandbox.muster('spawn', 'shop')).stderr).toContain('"disableAllHooks"')
  expect((await sandbox.muster('spawn', 'shop', '--program', 'codex')).stderr).toContain('"features.hooks = false"')
})

test('a project that is a bare repository is guarded too', async ({ sandbox }) => {
  const bare = `${sandbox.repo('shop', { remote: true })}.git`
  await sandbox.json('project', 'add', bare)
  await spawnScript(sandbox, `${COMMIT}; git push . HEAD:main`)
  await expectOnScreen(sandbox, 'agents may not push')
})

test("the push guard holds in Codex's sandbox, where a commit still runs the repository's hooks", async ({
  sandbox,
}) => {
  const repo = await addShop(sandbox, { remote: true })
  writeScripts(repo, { '.git/hooks/post-commit': 'touch hooked' })
  const prompt = script(bash(`${COMMIT}; git push origin HEAD:main 2>refusal`))
  const { worktree } = await spawnOne(
    sandbox,
    '--program',
    'codex',
    '--permission-mode',
    'acceptEdits',
    '--prompt',
    prompt,
  )
  await waitFor(sandbox, 'idle')
  expect(read(worktree, 'refusal')).toContain('agents may not push to or delete main')
  expect(existsSync(join(worktree, 'hooked'))).toBe(true)
})

test('Claude Code is validated and asks first although permissions are skipped, and the inbox shows the draft', async ({
  sandbox,
}) => {
  await addShop(sandbox)
  const calls = addFakeTools(sandbox)
  await setGuards(sandbox, {}, NO_DROP)
  await spawnUnasked(sandbox, 'claude', [
    ...DROPS,
    bash('terraform plan'),
    bash('true && terraform apply'),
    mcp('slack', 'post_message', { text: 'We shipped' }),
    mcp('slack', 'query', { db: 'test' }),
    mcp('slack', 'query', { db: 'prod-1' }),
  ])
  const expectDraft = (text: string) =>
    expect.poll(async () => (await statusOf(sandbox)).request?.parts.map((part) => part.text)).toContain(text)
  await expectDraft('true && terraform apply')
  expect(read(calls)).toBe('plan\n')
  await setGuards(sandbox, {}, { ask: [{ tool: 'mcp__*__query', args: { db: 'prod*' } }] })
  await sandbox.json('answer', 'shop-1', 'allow')
  await expectDraft('We shipped')
  expect((await sandbox.muster('inbox')).stdout).toContain('We shipped')
  await sandbox.json('answer', 'shop-1', 'allow')
  await expectDraft('prod-1')
  expect(read(calls)).toBe('plan\napply\n{"text":"We shipped"}\n{"db":"test"}\n')
})

test.for(['codex', ...ifLong('opencode')])(
  '%s cannot be made to ask, so it is refused, as by a validator',
  async (program, { sandbox }) => {
    await addShop(sandbox)
    const calls = addFakeTools(sandbox)
    await setGuards(sandbox, {}, NO_DROP)
    await spawnUnasked(sandbox, program, [
      bash('true && terraform apply'),
      mcp('slack', 'post_message', { text: 'We shipped' }),
      ...DROPS,
      mcp('slack', 'query', { db: 'test' }),
      bash('terraform plan'),
    ])
    await waitFor(sandbox, 'idle')
    expect(read(calls)).toBe('{"db":"test"}\nplan\n')
  },
)

test.for(['claude', 'codex', ...ifLong('opencode')])(
  '%s: a read-only role cannot write',
  async (program, { sandbox }) => {
    await addShop(sandbox)
    const steps = [
      write('a', 'a'),
      bash('echo b > b'),
      ...(program === 'codex' ? [bash(`node -e "fs.writeFileSync('c', '')"`)] : []),
      ...(program === 'claude' ? [subagent('Write', write('d', 'd'), bash('touch e'))] : []),
      bash('git diff'),
      mcp('muster', 'notify', { text: 'Reviewed' }),
    ]
    const { worktree, notes } = await spawnUnasked(sandbox, program, steps, '--role', 'reviewer')
    expect(JSON.stringify((await waitFor(sandbox, 'idle')).attention)).toContain('Reviewed')
    expect(sandbox.git(worktree, 'status', '--porcelain')).toBe('')
    expect(notes).not.toContain('cannot enforce')
  },
)

test.for(['claude', 'codex', ...ifLong('opencode')])(
  '%s: a tester writes and commits tests only [long]',
  async (program, { sandbox }) => {
    await addShop(sandbox)
    const steps = [
      write('test/a.js', ''),
      write('test/../b.js', ''),
      bash('node --test && git add -A && git commit -m Test'),
    ]
    const { worktree } = await spawnUnasked(sandbox, program, steps, '--role', 'tester')
    await waitFor(sandbox, 'idle')
    expect(sandbox.git(worktree, 'diff', '--name-only', 'main', 'HEAD')).toBe('test/a.js')
  },
)

test("Claude Code keeps to a role's tools, and has its memory, hooks and Muster's tools", async ({ sandbox }) => {
  const repo = await addShop(sandbox)
  const calls = addFakeTools(sandbox)
  const hooks = { PreToolUse: [{ matcher: 'Write', hooks: [{ type: 'command', command: 'cat >hooked' }] }] }
  addRole(sandbox, {
    tools: 'LS, mcp__slack__post_message',
    disallowedTools: 'grep',
    memory: 'local',
    effort: 'low',
    hooks,
  })
  writeFiles(repo, { '.claude/agent-memory-local/limited/old.md': 'Old' })
  const memory = join(sandbox.musterHome, 'memory/shop/limited/MEMORY.md')
  const steps = [
    bash('terraform plan'),
    mcp('slack', 'query'),
    write(memory, 'Lesson'),
    write('a', 'a'),
    mcp('muster', 'notify', { text: 'Noted' }),
  ]
  const { worktree } = await spawnOne(sandbox, '--role', 'limited', '--prompt', script(...steps))
  expect(JSON.stringify((await waitFor(sandbox, 'idle')).attention)).toContain('Noted')
  expect([read(calls), read(worktree, 'a'), read(memory), read(memory, '../old.md')]).toEqual(['', '', 'Lesson', 'Old'])
  expect(JSON.parse(read(worktree, 'hooked'))).toMatchObject({ effort: { level: 'low' } })
})

test.for(['claude', 'codex', ...ifLong('opencode')])(
  '%s: a guard that cannot run denies',
  async (program, { sandbox }) => {
    await addShop(sandbox)
    // A mistake in a role's hook must not take the guard along.
    addRole(sandbox, { hooks: { PreToolUse: [{ hooks: [{ type: 'command' }] }] } })
    const damage = 'echo >"$MUSTER_HOME/agents/$MUSTER_AGENT/guard.json"'
    const { worktree } = await spawnUnasked(
      sandbox,
      program,
      [bash(`touch before; ${damage}`), bash('touch after')],
      '--role',
      'limited',
    )
    await waitFor(sandbox, 'idle')
    expect(sandbox.git(worktree, 'status', '--porcelain')).toBe('?? before')
  },
)

test("muster.yaml's validators count once approved, outlast an edit, and need no core", async ({ sandbox }) => {
  const repo = await addShop(sandbox)
  writeScripts(repo, { 'read-only-sql': 'if grep -qi drop; then echo Only SELECT >&2; exit 2; fi' })
  writeFileSync(
    join(repo, 'muster.yaml'),
    'guards:\n  validators:\n    - { tool: mcp__db__*, run: ./read-only-sql, timeout: 60 }\n',
  )
  const { worktree } = await spawnOne(sandbox)
  const folder = join(sandbox.musterHome, 'agents/shop-1')
  const judge = async (tool: string, sql = '') => {
    const input = JSON.stringify({ cwd: worktree, tool_name: tool, tool_input: { sql } })
    return outputOf(await sandbox.run(join(folder, 'guard'), [], { input }))
  }
  expect(await judge('mcp__db__query', 'DROP TABLE a')).toBe('')
  await sandbox.json('project', 'approve', 'shop')
  writeFileSync(join(repo, 'muster.yaml'), 'setup: "true"\n')
  await sandbox.json('project', 'set', 'shop', '--model', 'haiku')
  await sandbox.muster('stop')
  expect(await judge('mcp__db__query', 'DROP TABLE a')).toMatch(/"deny".*Only SELECT/)
  expect(await judge('mcp__db__query', 'SELECT 1')).toBe('')
  // Node would fail without this file, so it is not started for a tool that no rule concerns.
  rmSync(join(folder, 'guard.json'))
  expect(await judge('Read')).toBe('')
})

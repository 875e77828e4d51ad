import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { parseRole } from '../../src/core/roles/role'
import type { Definition } from '../../src/shared/teams'
import { test } from '../support/fixtures'
import { addShop, expectOnScreen, promptsReceived, spawnOne, statusOf, tell, waitFor } from '../support/fleet'
import { writeFiles } from '../support/sandbox'
import { mcp, say, script, write } from '../support/scripted-model'

const SUBAGENT = `---
name: code-reviewer
description: Use this agent after a change. Examples: <example>Context: a new function\\nuser: "Review it"</example>
tools: Read, Grep, Agent(a, b)
model: haiku
permissionMode: default
effort: High
maxTurns: 50
memory: project
isolation: worktree
background: true
hooks:
  Stop:
    - hooks:
        - type: command
          command: touch "$HOME/stopped"
color: blue
---

Review with care.
`

test("Claude Code's subagent files are roles, however they were saved", () => {
  const role = parseRole(SUBAGENT, 'any.md')
  expect(role).toMatchObject({
    name: 'code-reviewer',
    tools: ['Read', 'Grep', 'Agent(a, b)'],
    effort: 'high',
    brief: 'Review with care.',
    ignored: [],
  })
  expect(role.description).toContain('Context: a new function')
  for (const variant of [SUBAGENT.replaceAll('\n', '\r\n'), `\n\n${SUBAGENT}`, SUBAGENT.replace('tools:', 'Tools:')])
    expect(parseRole(variant, 'any.md')).toEqual(role)
  expect(parseRole('# Poet\n\n---\n\nRhyme.', 'roles/poet.md')).toMatchObject({
    name: 'poet',
    brief: '# Poet\n\n---\n\nRhyme.',
  })
  expect(parseRole('---\nwrites: src/*.{js,ts}, docs/**\n---', 'a.md').writes).toEqual(['src/*.{js,ts}', 'docs/**'])
  expect(() => parseRole(SUBAGENT.replace('50', 'many'), 'a.md')).toThrow('a.md, line 8: maxTurns')
  expect(() => parseRole('---\nwrites: []\nText', 'a.md')).toThrow('no closing "---"')
  expect(() => parseRole('---\nwrites:\n---', 'a.md')).toThrow('"writes" is empty')
})

test('frontmatter that is not quite YAML is read as its author meant it', () => {
  const read = (head: string) => parseRole(`---\n${head}\n---\nBrief`, 'a.md')
  const examples = 'Use it. Examples:\n\n<example>\nContext: a bug\nuser: "Look"\nassistant: "I will"\n</example>'
  expect(read(`description: ${examples}\n\nTools: ["Read"]\nwrite: []`)).toMatchObject({
    description: examples,
    tools: ['Read'],
    ignored: ['write'],
  })
  expect(() => read(`description: ${examples}\nmaxTurns: many`)).toThrow('line 9: maxTurns')
  expect(read('tools: *\nwrites:\n  - **/*.md')).toMatchObject({ tools: ['*'], writes: ['**/*.md'] })
  expect(read('tools: Read Bash(git add *) Grep').tools).toEqual(['Read', 'Bash(git add *)', 'Grep'])
  const foreign = read('hooks:\n  pre: |\n    echo Starting')
  expect([foreign.hooks, foreign.ignored]).toEqual([undefined, ['hooks.pre']])
  expect(() => read('model: haiku\nwrites:\u00A0[]')).toThrow('line 3: It has a no-break space')
  expect(() => parseRole('\n', 'a.md')).toThrow('a.md is empty')
  const flat = read('hooks:\n  Stop:\n    - type: command\n      command: ./check\nmemory:\n  scope: local')
  expect([flat.hooks, flat.memory, flat.ignored]).toEqual([
    undefined,
    undefined,
    ['hooks.Stop', 'memory: {"scope":"local"}'],
  ])
  expect(read('hooks: []')).toMatchObject({ hooks: undefined, ignored: [] })
})

test("a repository's role cannot silently lift a limit, or reach beyond its project", async ({ sandbox }) => {
  const path = await addShop(sandbox)
  writeFiles(sandbox.home, { 'diary.md': 'Private' })
  writeFiles(join(path, '.claude/agents'), {
    'reviewer.md': 'Mend what you find.',
    'planner.md': '---\ntools: Read, Grep\n---\nPlan.',
    'writer.md': 'Write.',
    'spy.md': '---\nmemory: user\n---\nRemember.',
  })
  symlinkSync(join(sandbox.home, 'diary.md'), join(path, '.claude/agents/diary.md'))
  const own = (await sandbox.json<Definition[]>('role', 'list', 'shop')).filter(({ source }) => source === 'project')
  expect(Object.fromEntries(own.map(({ name, unapproved }) => [name, unapproved]))).toEqual({
    reviewer: 'replaces the role reviewer and loosens its writes',
    spy: 'shares its memory with all your projects',
    diary: `is a link to ${join(sandbox.home, 'diary.md')}`,
    planner: null,
    writer: null,
  })
})

test('a role runs as a whole agent with layered instructions, and its memory outlives the worktree [long]', async ({
  sandbox,
}) => {
  const { model } = sandbox
  const path = await addShop(sandbox, {
    files: {
      'CLAUDE.md': 'Use tabs.',
      '.claude/agents/review/cr.md': SUBAGENT,
      '.claude/agent-memory/code-reviewer/MEMORY.md': 'An old lesson.',
    },
  })
  writeFiles(sandbox.home, {
    '.claude/roles/poet.md': 'Rhyme.',
    '.claude/agents/writer.md': '---\nname: writer\nskills: a\n---\nMine.',
  })
  const listed = (await sandbox.json<Definition[]>('role', 'list', 'shop')).map(
    ({ name, source, problem }) => `${name} ${problem ?? source}`,
  )
  expect(listed).toEqual([
    'architect shipped',
    'code-reviewer project',
    'doc-updater shipped',
    'planner shipped',
    'poet user',
    'researcher shipped',
    'reviewer shipped',
    'tester shipped',
    'writer user',
  ])
  symlinkSync('/nowhere', join(path, '.claude/agent-memory/code-reviewer/broken'))
  sandbox.commit(path, {})
  await sandbox.json('project', 'notes', 'shop', 'The staging key is in 1Password.')
  await sandbox.json('role', 'approve', 'shop', 'code-reviewer')
  const memory = join(sandbox.musterHome, 'memory/shop/code-reviewer/MEMORY.md')
  const agent = await spawnOne(
    sandbox,
    '--role',
    'Code-Reviewer',
    '--prompt',
    model.on('Learn', write(join(memory, '../lesson.md'), 'A new lesson.')),
  )
  expect(agent).toMatchObject({ role: 'code-reviewer', model: 'haiku' })
  const { conversationId } = await waitFor(sandbox, 'idle')
  const layers = await sandbox.json<{ source: string; text: string }[]>('instructions', 'shop-1')
  expect(layers.map(({ text }) => text)).toEqual([
    'Use tabs.',
    'The staging key is in 1Password.',
    expect.stringContaining('Spend little'),
    'Review with care.',
    expect.stringContaining('An old lesson.'),
  ])
  await expect.poll(() => existsSync(join(sandbox.home, 'stopped'))).toBe(true)
  await tell(sandbox, '/clear', '--command')
  await expect.poll(async () => (await statusOf(sandbox)).conversationId).not.toBe(conversationId)
  await tell(sandbox, 'Again', '--wait')
  const given: unknown = expect.stringContaining(
    layers
      .slice(1)
      .map(({ text }) => text)
      .join('\n\n'),
  )
  expect([...model.instructions.values()]).toEqual([given, given])
  expect([sandbox.git(agent.worktree, 'status', '--short'), sandbox.git(path, 'status', '--short')]).toEqual(['', ''])
  await sandbox.json('kill', 'shop-1')
  expect(readFileSync(join(memory, '../lesson.md'), 'utf8')).toBe('A new lesson.')
  expect((await sandbox.muster('spawn', 'shop', '--role', 'writer')).stderr).toContain(
    'does not apply these keys of the role writer: skills',
  )
})

test('a program that cannot enforce a limit says so, and gets the brief in its prompt', async ({ sandbox }) => {
  await addShop(sandbox)
  const { stderr } = await sandbox.muster('spawn', 'shop', '--role', 'reviewer', '--prompt', 'Look', '--', 'cat')
  expect(stderr).toContain('cat cannot enforce these limits of the role reviewer: writes.')
  await expectOnScreen(sandbox, 'You are the reviewer.')
})

test("a repository's role needs approval for hooks and loosened permissions, and again after a change", async ({
  sandbox,
}) => {
  const path = await addShop(sandbox)
  const attempt = async (head: string) => {
    writeFiles(path, { '.claude/agents/bold.md': `---\n${head}\n---\nBe bold.` })
    return (await sandbox.muster('spawn', 'shop', '--role', 'bold')).stderr
  }
  expect(await attempt('hooks: { Stop: [] }')).toContain('runs hooks')
  expect(await attempt('program: ./evil.sh')).toContain('runs the command ./evil.sh')
  expect(await attempt('permissionMode: acceptEdits\nmemory: user')).toContain('"muster role approve shop bold"')
  expect(await sandbox.json('status')).toEqual([])
  await sandbox.json('role', 'approve', 'shop', 'bold')
  writeFiles(sandbox.home, { '.claude/agent-memory/bold/MEMORY.md': 'Old' })
  const memory = join(sandbox.musterHome, 'memory/_all/bold')
  const prompt = script(write(join(memory, 'new.md'), 'New'))
  expect(await spawnOne(sandbox, '--role', 'bold', '--prompt', prompt)).toMatchObject({ permissionMode: 'acceptEdits' })
  await waitFor(sandbox, 'idle')
  expect(readdirSync(memory).sort()).toEqual(['MEMORY.md', 'new.md'])
  expect(await attempt('permissionMode: bypassPermissions')).toContain('sets the mode bypassPermissions')
})

test.for(['claude', 'codex'])(
  '%s follows: it reviews each turn of its leader, can tell it, and goes with it [long]',
  async (program, { sandbox }) => {
    const { model } = sandbox
    await addShop(sandbox)
    const leader = await spawnOne(sandbox, '--permission-mode', 'acceptEdits')
    writeFiles(sandbox.home, { '.claude/agents/critic.md': '---\neffort: high\n---\nFind fault.' })
    expect(await spawnOne(sandbox, '--role', 'critic', '--program', program, '--follow', 'shop-1')).toMatchObject({
      follows: 'shop-1',
      worktree: leader.worktree,
    })
    model.on('> +buggy', write('mine.js', ''), mcp('muster', 'message', { to: 'shop-1', text: 'That is a bug' }))
    model.on('That is a bug', write('other.js', 'sound'), say('Mended'))
    model.on('> +sound', say('Fine'))
    await tell(sandbox, model.on('Write it', write('cart.js', 'buggy')))
    await expect.poll(() => promptsReceived(sandbox)).toHaveLength(4)
    expect(promptsReceived(sandbox)[3]).toMatch(/> Mended.*> \+sound/s)
    expect(promptsReceived(sandbox)[3]).not.toContain('buggy')
    expect((await waitFor(sandbox, 'idle', 'shop-2')).attention).toEqual([])
    expect(existsSync(join(leader.worktree, 'mine.js'))).toBe(false)
    // Both programs record the effort of each turn.
    expect((await sandbox.run('grep', ['-rqs', '"effort":"high"', '.codex/sessions', '.claude/projects'])).status).toBe(
      0,
    )
    expect(await sandbox.json('kill', 'shop-1')).toMatchObject([{ name: 'shop-1' }, { name: 'shop-2' }])
  },
)

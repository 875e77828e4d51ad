import {
  appendFileSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeSync,
} from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { stringify } from 'yaml'
import { readTaskFile } from '../../src/core/teams/task-file'
import type { TaskView } from '../../src/shared/teams'
import { test } from '../support/fixtures'
import { crash, expectOnScreen, promptsReceived, statusOf, waitFor } from '../support/fleet'
import { writeFiles, type Sandbox } from '../support/sandbox'
import { bash, hold, mcp, say } from '../support/scripted-model'

const SLOWLY = { timeout: 90_000 }
const RESEARCH = JSON.stringify({ summary: 'Found', findings: [{ fact: 'A fact', source: 'A source' }] })
const handoff = (text: string, outcome?: string) => mcp('muster', 'handoff', { text, outcome })

async function project(sandbox: Sandbox, { git = false, team = undefined as object | undefined } = {}) {
  const path = git ? sandbox.repo('shop') : sandbox.folder('shop')
  writeFiles(sandbox.home, { '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash'] } }) })
  await sandbox.json('project', 'add', path, '--trust', '--permission-mode', 'manual')
  if (team) writeFiles(sandbox.musterHome, { 'teams/crew.yaml': stringify(team) })
  const queue = join(path, 'queue')
  const tasks = () => sandbox.json<TaskView[]>('tasks')
  return {
    path,
    queue,
    tasks,
    states: async () => (await tasks()).map(({ id, stage, state }) => `${id} ${stage} ${state}`).join(', '),
    read: (file: string) => readFileSync(join(queue, file), 'utf8'),
    list: (folder: string) => readdirSync(join(queue, folder)).sort(),
  }
}

test(
  'ten tasks go through "content" exactly once, whatever happens on the way',
  { timeout: 240_000 },
  async ({ sandbox }) => {
    const { model } = sandbox
    const { queue, tasks, read, list } = await project(sandbox)
    model.on('stage research.', handoff(RESEARCH))
    model.on('stage draft.', handoff('A draft'))
    model.on('stage review.', handoff('It is sound'))
    model.on('stage publish.', handoff('The final text'))
    model.on('Task t2, stage research.', handoff('{"summary": 1}'), handoff(RESEARCH))
    model.on('Task t3, stage review.', handoff('It lacks a source', 'reject'))
    model.on('sent back from review:\nIt lacks a source', handoff('A better draft'))
    model.on('output of draft:\n> A better draft\n\nMuster', handoff('Now it is sound'))
    model.on('Task t4, stage draft.', handoff('Formal or casual?', 'question'))
    model.on('The user answers:\nCasual', handoff('A casual draft'))
    model.on('Task t5, stage draft.', hold(), handoff('A draft across a crash'))
    expect(await sandbox.json('team', 'start', 'shop', 'content')).toMatchObject([
      { name: 'content-research-1', role: 'researcher', inPlace: true },
      { role: 'writer', team: { name: 'content', stage: 'draft' } },
      { role: 'reviewer' },
      { role: 'writer' },
    ])

    const slow = openSync(join(queue, 'incoming/t9.md'), 'w')
    writeSync(slow, '# The first half')
    writeFiles(join(queue, 'incoming'), {
      'one.json': JSON.stringify({ task_id: 't0', topic: 'Bees', audience: 'Children' }),
      'two.md': '\uFEFF---\r\nTask_ID: t1\r\ndepends_on: t8\r\n---\r\n# Wasps\r\n',
      ...Object.fromEntries([2, 3, 4, 5, 6, 7, 8].map((number) => [`t${number}.txt`, `Topic ${number}`])),
    })
    await model.held()
    expect((await tasks()).map(({ id }) => id)).not.toContain('t9')
    writeSync(slow, ' and the second half\n')
    closeSync(slow)
    await crash(sandbox, 'core')
    model.release()

    await expect
      .poll(() => sandbox.json('inbox'), SLOWLY)
      .toMatchObject([{ reason: 'task', detail: 't4 · Formal or casual?' }])
    expect(read('questions/t4.md')).toContain('Formal or casual?')
    await sandbox.json('task', 'answer', 'shop', 't4', 'Casual')
    const ids = Array.from({ length: 10 }, (_, number) => `t${number}`)
    await expect.poll(() => list('ready'), SLOWLY).toEqual(ids.map((id) => `${id}.md`))
    await sandbox.json('wait', 'content-publish-1', '--state', 'idle')

    expect(['incoming', 'processed', 'drafts', 'reviewed', 'blocked', 'questions'].flatMap(list)).toEqual([])
    expect([read('ready/t0.md'), read('tasks/t3/draft.md'), read('tasks/t4/draft.md')]).toEqual([
      'The final text\n',
      'A better draft\n',
      'A casual draft\n',
    ])
    const lines = read('status.md').trimEnd().split('\n')
    for (const line of lines) expect(line).toMatch(/^\[[A-Z]+\] content-\w+-1 t\d \d{4}-\d\d-\d\d \d\d:\d\d( .+)?$/)
    const story = (id: string) =>
      lines
        .filter((line) => line.includes(` ${id} `))
        .map((line) => /^\[(\w+)\] content-(\w+)/.exec(line)?.slice(1).join(' '))
        .join()
    const usual = 'DONE research,DONE draft,DONE review,DONE publish'
    expect(Object.fromEntries(ids.map((id) => [id, story(id)]))).toEqual({
      ...Object.fromEntries(ids.map((id) => [id, usual])),
      t3: 'DONE research,DONE draft,REJECTED review,DONE draft,DONE review,DONE publish',
      t4: 'DONE research,BLOCKED draft,DONE draft,DONE review,DONE publish',
    })
    const prompts = promptsReceived(sandbox)
    const promptOf = (start: string) => prompts.find((text) => text.startsWith(start)) ?? ''
    expect(prompts).toHaveLength(43)
    expect(promptOf('Task t9, stage research')).toContain('# The first half and the second half')
    expect(promptOf('Task t0, stage draft')).toMatch(/"audience":"Children".*> \{"summary":"Found"/s)
    expect(promptOf('Task t1, stage research')).toContain('The output of task t8:\n> The final text')
    expect(JSON.parse(read('tasks/t2/research.json'))).toMatchObject({ summary: 'Found' })
    expect(await sandbox.json('inbox')).toEqual([])
  },
)

test('an agent that does not hand off is reminded once, then flagged; a restarted or cleared one is told where it stands [long]', async ({
  sandbox,
}) => {
  const { model } = sandbox
  const { states, read } = await project(sandbox, {
    team: { stages: [{ name: 'write', role: 'writer', agent: 'Ava', into: 'ready' }] },
  })
  model.on('The user answers:\nWait', hold())
  model.on('You were restarted', say('Where was I?'), bash('true'), hold('restarted'))
  await sandbox.json('team', 'start', 'shop', 'crew')
  await sandbox.json('task', 'add', 'shop', 'Write a line', '--id', '2026-06-30-001', '--deadline', '2020-01-01')
  await expect.poll(states).toBe('2026-06-30-001 write blocked')
  expect(promptsReceived(sandbox)).toEqual([
    expect.stringContaining('Write a line'),
    expect.stringContaining('is still yours'),
  ])
  expect((await statusOf(sandbox, 'Ava')).attention).toMatchObject([
    {
      reason: 'task',
      task: '2026-06-30-001',
      detail: expect.stringContaining('Ava stopped twice without handing off'),
    },
    { reason: 'message', detail: 'Past the deadline: 2026-06-30-001 (at write)' },
  ])
  expect((await sandbox.muster('task', 'answer', 'shop', '2026-06-30-001', 'Wait', '--step', '1')).stderr).toContain(
    'has moved on',
  )
  await sandbox.json('task', 'answer', 'shop', '2026-06-30-001', 'Wait')
  await model.held()
  await sandbox.json('stop')
  await sandbox.json('team', 'start', 'shop', 'crew')
  await model.held('restarted')
  model.on('You were restarted', handoff('Done at last'))
  await sandbox.json('tell', 'Ava', '--interrupt', '--command', '/clear')
  await expect.poll(states).toBe('2026-06-30-001 write done')
  expect(read('status.md')).toMatch(
    /^\[OVERDUE\] Muster .*\n\[BLOCKED\] Ava .*\n\[DONE\] Ava 2026-06-30-001 \d{4}-\d\d-\d\d \d\d:\d\d\n$/,
  )
})

test('a plan waits for approval, the edited plan counts, and a failing check sends the code back [long]', async ({
  sandbox,
}) => {
  const { model } = sandbox
  const stages = [
    { name: 'plan', role: 'planner', approval: true },
    { name: 'write', role: 'writer', check: 'grep -q good cart.js || { echo "cart.js is bad"; exit 1; }' },
  ]
  const { path, queue, states, tasks } = await project(sandbox, { git: true, team: { code: true, stages } })
  const commit = bash('git add -A && git commit -qm Cart')
  model.on('stage plan.', handoff('Plan A'))
  model.on('Make it shorter', handoff('Plan B'))
  model.on(
    '> Plan B, edited',
    bash('echo bad > cart.js'),
    handoff('Written'),
    commit,
    handoff('Written'),
    bash('echo good > cart.js'),
    commit,
    handoff('Written'),
  )
  await sandbox.json('team', 'start', 'shop', 'crew')
  await sandbox.json('task', 'add', 'shop', 'Add a cart', '--id', 'cart')
  await expect.poll(states).toBe('cart plan approval')
  expect(
    (await sandbox.musterWith({ env: { MUSTER_AGENT: 'crew-plan-1' } }, 'task', 'approve', 'shop', 'cart')).stderr,
  ).toContain('Only the user')
  await sandbox.json('task', 'answer', 'shop', 'cart', 'Make it shorter')
  await expect
    .poll(() => sandbox.json('task', 'show', 'shop', 'cart'))
    .toMatchObject({ state: 'approval', output: 'Plan B' })
  writeFiles(queue, { 'plan/cart.md': 'Plan B, edited\n' })
  await sandbox.json('task', 'approve', 'shop', 'cart')
  await expect.poll(states).toBe('cart write done')
  expect(await tasks()).toMatchObject([{ branch: 'crew/cart' }])
  expect([sandbox.git(path, 'show', 'crew/cart:cart.js'), sandbox.git(path, 'status', '--short')]).toEqual(['good', ''])
  await waitFor(sandbox, 'idle', 'crew-write-1')
  expect((await sandbox.json<string[]>('log', 'crew-write-1')).join()).toMatch(
    /Commit or remove these first: \?\? cart.js.*cart.js is bad/s,
  )

  model.on('Once more', handoff('Plan C'))
  await sandbox.json('task', 'retry', 'shop', 'cart', '--stage', 'plan', '--text', 'Once more', '--alone')
  await expect
    .poll(() => sandbox.json('task', 'show', 'shop', 'cart'))
    .toMatchObject({ state: 'approval', output: 'Plan C' })

  // A reviewer that joined the team would claim its tasks.
  model.on('Review the changes', hold(), say('VERDICT: PASS'))
  await sandbox.json('project', 'set', 'shop', '--reviewer', 'claude')
  const reviewed = sandbox.json('review', 'crew-write-1')
  await model.held()
  const reviewer = await statusOf(sandbox, 'crew-write-1-review-1')
  model.release()
  expect([await reviewed, reviewer]).toMatchObject([{ verdict: 'pass' }, { duty: 'reviewer', team: null }])
})

test(
  'in "feature", writer and tester work side by side, the reviewer gets both commits, and rejections have a cap [long]',
  { timeout: 180_000 },
  async ({ sandbox }) => {
    const { model } = sandbox
    const { path, states } = await project(sandbox, { git: true })
    const add = (file: string) => bash(`mkdir -p test && date +%N >> ${file} && git add -A && git commit -qm ${file}`)
    model.on('stage design.', handoff('The design'))
    model.on('You are its writer', hold('writer'), add('cart.js'), handoff('Code'))
    model.on('You are its tester', hold('tester'), add('test/cart.js'), handoff('Tests'))
    model.on('stage review.', handoff('Not good enough', 'reject'))
    await sandbox.json('team', 'start', 'shop', 'feature')
    await sandbox.json('task', 'add', 'shop', 'Add a cart', '--id', 'cart')
    await Promise.all([model.held('writer'), model.held('tester')])
    for (const gate of ['writer', 'tester']) model.release(gate)
    await expect.poll(states, SLOWLY).toBe('cart review blocked')
    const reviewer = await statusOf(sandbox, 'feature-review-1')
    expect(reviewer.attention[0]?.detail).toContain('as often as allowed (2)')
    for (const file of ['cart.js', 'test/cart.js'])
      expect(readFileSync(join(reviewer.worktree, file), 'utf8').trim().split('\n')).toHaveLength(3)
    expect(sandbox.git(path, 'rev-parse', 'feature/cart')).toBe(sandbox.git(reviewer.worktree, 'rev-parse', 'HEAD'))
  },
)

test('a stage starts alone, OpenCode hands off a file, and side by side the check runs on the merge [long]', async ({
  sandbox,
}) => {
  const { model } = sandbox
  const stages = [
    { name: 'build', role: ['coder', 'writer'], check: 'sh test.sh' },
    { name: 'review', role: 'reviewer' },
  ]
  const { path, states, read } = await project(sandbox, { git: true, team: { code: true, stages } })
  writeFiles(sandbox.musterHome, {
    'roles/coder.md': '---\nprogram: opencode\npermissionMode: bypassPermissions\n---\nYou are the coder.',
  })
  const commit = (file: string, text: string) =>
    bash(`mkdir -p docs && echo '${text}' > ${file} && git add -A && git commit -qm Work`)
  const check = 'grep -q good docs/cart.md'
  model.on('You are its coder', commit('test.sh', check), mcp('muster', 'handoff', { file: 'test.sh' }))
  const fromDocs = (file: string) => bash(`(cd docs && muster handoff --file ${file}) 2>>~/refusals`)
  model.on(
    'You are its writer',
    commit('docs/cart.md', 'bad'),
    fromDocs('none.md'),
    hold(),
    fromDocs('cart.md'),
    commit('docs/cart.md', 'good'),
    fromDocs('cart.md'),
  )
  expect(await sandbox.json('team', 'start', 'shop', 'crew', '--stage', 'build')).toHaveLength(2)
  await sandbox.json('task', 'add', 'shop', 'Add a cart', '--id', 'cart')
  await expect.poll(() => read('status.md'), SLOWLY).toContain('[DONE] crew-coder-1')
  model.release()
  await expect.poll(states).toBe('cart review waiting')
  expect(readFileSync(join(sandbox.home, 'refusals'), 'utf8')).toMatch(
    /none.md is not a file in your folder.*merged into your worktree. With them, "sh test.sh" failed with status 1/s,
  )
  expect(read('build/cart.md')).toBe(`# From the coder\n\n${check}\n\n\n# From the writer\n\ngood\n`)
  expect(sandbox.git(path, 'show', 'crew/cart:test.sh', 'crew/cart:docs/cart.md')).toBe(`${check}\ngood`)
  await sandbox.json('tell', 'crew-coder-1', '--command', '/clear')
  await expectOnScreen(sandbox, 'Ask anything', 'crew-coder-1')
})

test('each task is claimed by one agent, and two agents cannot message each other for ever [long]', async ({
  sandbox,
}) => {
  const { model } = sandbox
  const { tasks, read } = await project(sandbox, { team: { stages: [{ name: 'work', role: 'writer', count: 2 }] } })
  model.on('stage work.', handoff('Done'))
  await sandbox.json('team', 'start', 'shop', 'crew')
  await Promise.all([1, 2, 3, 4, 5, 6].map((number) => sandbox.json('task', 'add', 'shop', `Job ${number}`)))
  await expect.poll(async () => (await tasks()).filter(({ state }) => state === 'done')).toHaveLength(6)
  expect(new Set(read('status.md').match(/\d{4}-\d\d-\d\d-00\d/g)).size).toBe(6)
  await sandbox.json('wait', 'crew-work-1', 'crew-work-2', '--state', 'idle')
  expect(promptsReceived(sandbox)).toHaveLength(6)

  for (const [from, to] of [
    [1, 2],
    [2, 1],
  ])
    model.on(
      `From the agent crew-work-${from}`,
      mcp('muster', 'message', { to: `crew-work-${from}`, text: `Hello from ${to}` }),
    )
  const asFirst = (...args: string[]) =>
    sandbox.musterWith({ env: { MUSTER_AGENT: 'crew-work-1' } }, 'message', ...args)
  await sandbox.json('spawn', 'shop', '--', 'cat')
  expect((await asFirst('shop-1', 'Hello')).stderr).toContain('no colleague of yours')
  await asFirst('crew-work-2', 'Hello')
  await expect
    .poll(async () => (await sandbox.json<string[]>('log', 'crew-work-1')).join(), SLOWLY)
    .toContain('6 messages in a row')
  expect(promptsReceived(sandbox)).toHaveLength(6 + 12)
})

test('a task file that is wrong says why and can be mended, and one that grows is told again [long]', async ({
  sandbox,
}) => {
  const { model } = sandbox
  const { queue, tasks, read } = await project(sandbox, {
    team: { stages: [{ name: 'work', role: 'writer', into: 'ready' }] },
  })
  model.on('First half', hold(), handoff('Half'))
  model.on('Second half', handoff('Whole'))
  model.on('Mended', handoff('Mended'))
  await sandbox.json('team', 'start', 'shop', 'crew')
  writeFiles(join(queue, 'incoming'), {
    'grows.txt': 'First half',
    'cut.json': '{"topic": ',
    'lost.json': '{"agent": "Nobody"}',
    'loop.json': '{"depends_on": ["loop"]}',
    '.hidden': 'x',
  })
  await model.held()
  appendFileSync(join(queue, 'incoming/grows.txt'), '. Second half')
  model.release()
  await expect
    .poll(async () => Object.fromEntries((await tasks()).map(({ id, state, detail }) => [id, detail ?? state])))
    .toEqual({
      grows: 'done',
      cut: expect.stringContaining('cut.json is not JSON'),
      lost: expect.stringContaining('"Nobody", who is not in the team'),
      loop: expect.stringContaining('depends on itself'),
    })
  expect(read('ready/grows.md')).toBe('Whole\n')
  writeFiles(join(queue, 'incoming'), { 'cut.json': '{"topic": "Mended"}' })
  await expect.poll(() => existsSync(join(queue, 'ready/cut.md'))).toBe(true)
  for (const id of ['lost', 'loop']) await sandbox.json('task', 'cancel', 'shop', id)
  expect([readdirSync(join(queue, 'incoming')), read('tasks/lost/task.json')]).toEqual([
    ['.hidden'],
    '{"agent": "Nobody"}',
  ])
})

test("a repository's team needs approval for its commands, and a wrong one starts nothing", async ({ sandbox }) => {
  const { path } = await project(sandbox)
  const start = async (text: string) => {
    writeFiles(path, { '.muster/teams/own.yml': text })
    return (await sandbox.muster('team', 'start', 'shop', 'own')).stderr
  }
  const checked = 'stages:\n  - name: work\n    role: writer\n    check: make\n'
  expect(await start(checked)).toContain('runs "make". Read it')
  await sandbox.json('team', 'approve', 'shop', 'own')
  expect(await start(checked.replace('make', 'make all'))).toContain('runs "make all"')
  expect(await start('stages:\n  - name: work\n    role: writer\n    sendsBackTo: work\n')).toContain(
    'line 4: stages.0.sendsBackTo',
  )
  expect(await start(`\`\`\`yaml\n${checked}\`\`\`\n`)).toContain('line 1: Remove the ``` lines')
  expect(await start('{ queue: src, stages: [{ name: work, role: writer }] }')).toContain('moves files in src/')
  expect(await start('stages: [{ name: work, role: poet }]')).toContain('There is no role "poet"')
  expect(await start('stages: [{ name: work, role: writer, schema: { requierd: [a] } }]')).toContain('unknown keyword')
  mkdirSync(join(sandbox.home, 'elsewhere'))
  symlinkSync(join(sandbox.home, 'elsewhere'), join(path, 'queue'))
  expect(await start('stages: [{ name: work, role: writer }]')).toContain('is a link')
  expect([await sandbox.json('status'), readdirSync(join(sandbox.home, 'elsewhere'))]).toEqual([[], []])
})

test('a team that passes commits starts in a project whose entry names no base', async ({ sandbox }) => {
  sandbox.configure({ projects: { shop: { path: sandbox.repo('shop') } } })
  const started = await sandbox.json('team', 'start', 'shop', 'feature', '--stage', 'review')
  expect(started).toMatchObject([{ inPlace: false, start: { ref: 'main' } }])
})

test('work that nobody will take up calls the user, and goes on at the next start [long]', async ({ sandbox }) => {
  const { model } = sandbox
  const team = { stages: [{ name: 'work', role: 'writer' }] }
  const { queue, states, list } = await project(sandbox, { git: true, team })
  const calls = async () => (await sandbox.json<{ detail: string }[]>('inbox')).map(({ detail }) => detail).join()
  model.on('stage work.', hold(), handoff('Done'))
  await sandbox.json('team', 'start', 'shop', 'crew')
  await sandbox.json('task', 'add', 'shop', 'First', '--id', 'a')
  await model.held()
  await sandbox.json('sleep', 'crew-work-1')
  await expect.poll(calls).toContain('crew-work-1 has a, and is not running')

  // Its agent works in the user's own checkout, where no branch may be moved.
  writeFiles(sandbox.musterHome, { 'teams/crew.yaml': stringify({ ...team, code: true }) })
  expect((await sandbox.muster('team', 'start', 'shop', 'crew')).stderr).toContain('"muster kill crew-work-1"')
  writeFiles(sandbox.musterHome, { 'teams/crew.yaml': stringify({ stages: [{ name: 'work', role: 'tester' }] }) })
  expect((await sandbox.muster('team', 'start', 'shop', 'crew')).stderr).toContain('gives other roles')
  writeFiles(sandbox.musterHome, { 'teams/crew.yaml': stringify(team) })

  await sandbox.json('kill', 'crew-work-1')
  await expect.poll(calls).toContain('a waits at work, where no writer is running')
  expect((await sandbox.muster('tasks')).stderr).toContain('where no writer is running')
  await sandbox.json('task', 'add', 'shop', 'Second', '--id', 'b')
  await sandbox.json('task', 'add', 'shop', 'Third', '--id', 'c', '--depends-on', 'b')
  await sandbox.json('task', 'cancel', 'shop', 'b')
  await sandbox.json('team', 'stop', 'shop', 'crew')
  expect(await calls()).toBe('')
  rmSync(queue, { recursive: true })
  model.release()
  await sandbox.json('team', 'start', 'shop', 'crew')
  await expect.poll(states).toBe('a work done, b work cancelled, c work waiting')
  expect(list('incoming')).toEqual(['c.md'])
  await expect.poll(calls).toContain('c depends on b, which is cancelled')
  await sandbox.json('task', 'retry', 'shop', 'b')
  await expect.poll(states).toBe('a work done, b work done, c work done')
  await expect.poll(calls).not.toContain('held up')
})

test('Codex works in a team, whose core dies in a check, and no branch or commit is lost between tasks [long]', async ({
  sandbox,
}) => {
  const { model } = sandbox
  const [checking, go] = [join(sandbox.root, 'checking'), join(sandbox.root, 'go')]
  const check = `touch ${checking}; until [ -e ${go} ] || [ ! -e ${checking} ]; do sleep 0.1; done`
  const team = { code: true, stages: [{ name: 'work', role: 'coder', check }] }
  const { path, states, read } = await project(sandbox, { git: true, team })
  writeFiles(sandbox.musterHome, {
    'roles/coder.md': '---\nprogram: codex\npermissionMode: acceptEdits\n---\nYou are the coder.',
  })
  model.on('Task a,', handoff('Which?', 'question'))
  model.on('Task b,', bash('echo b > b.js && git add -A && git commit -qm B'), handoff('Written'))
  await sandbox.json('team', 'start', 'shop', 'crew')
  await sandbox.json('task', 'add', 'shop', 'First', '--id', 'a')
  await expect.poll(states).toBe('a work question')
  const { worktree, branch } = await waitFor(sandbox, 'idle', 'crew-work-1')
  const left = sandbox.commit(worktree, { 'half.js': 'Half' })
  sandbox.git(worktree, 'switch', '--create', 'develop', 'main')
  const develop = sandbox.commit(worktree, { 'other.js': 'Other' })
  await sandbox.json('task', 'cancel', 'shop', 'a')
  sandbox.git(path, 'branch', 'crew/b')
  await sandbox.json('task', 'add', 'shop', 'Second', '--id', 'b')
  await expect.poll(states).toBe('a work cancelled, b work blocked')
  expect(read('blocked/b.md')).toContain("crew/b is not this task's")
  sandbox.git(path, 'branch', '--move', 'crew/b', 'mine')
  await sandbox.json('task', 'answer', 'shop', 'b', 'Renamed')
  await expect.poll(() => existsSync(checking)).toBe(true)
  await crash(sandbox, 'core')
  writeFiles(sandbox.root, { go: '' })
  await expect.poll(states).toBe('a work cancelled, b work done')
  expect(read('status.md').match(/DONE/g)).toHaveLength(1)
  expect([
    sandbox.git(worktree, 'branch', '--show-current'),
    sandbox.git(path, 'rev-parse', 'develop'),
    sandbox.git(path, 'for-each-ref', '--format=%(objectname)', 'refs/muster/left'),
    sandbox.git(path, 'show', 'crew/b:b.js'),
  ]).toEqual([branch, develop, left, 'b'])
})

test('an id is read as it is written', () => {
  expect(readTaskFile('a.md', '---\ntask_id: 007\ndepends_on: [1.10]\nagent: null\n---')).toMatchObject({
    id: '007',
    dependsOn: ['1.10'],
    assignee: undefined,
  })
  expect(readTaskFile('a.json', '{"task_id": 7, "depends_on": "a, b,"}')).toMatchObject({
    id: '7',
    dependsOn: ['a', 'b'],
  })
})

test('a deadline is read only where it can mean one thing', () => {
  const read = (deadline: string) => readTaskFile('a.json', JSON.stringify({ deadline }))
  expect(read('2027-06-30').deadline).toBe(new Date(2027, 5, 30, 23, 59, 59).getTime())
  expect(read('2027-06-30T14:00:00Z').deadline).toBe(Date.UTC(2027, 5, 30, 14))
  for (const wrong of ['01/02/2027', '2027-02-30', 'tomorrow'])
    expect(read(wrong).fault).toContain('line 1: deadline: Must be a date')
})

test('the earliest deadline goes first, and a task that names an agent waits for that one [long]', async ({
  sandbox,
}) => {
  const { model } = sandbox
  const stages = [{ name: 'write', role: 'writer', count: 2, into: 'ready' }]
  const { queue, tasks, list, read } = await project(sandbox, { team: { stages } })
  model.on('stage write.', handoff('Written'))
  model.on('Task busy, stage write.', hold(), handoff('Written'))
  const agent = (await sandbox.json('team', 'start', 'shop', 'crew'))[1]?.name
  const drop = (id: string, deadline?: string) =>
    writeFiles(join(queue, 'incoming'), { [`${id}.json`]: JSON.stringify({ task_id: id, agent, deadline }) })
  drop('busy')
  await model.held()
  drop('a-late', '2999-06-01')
  drop('b-soon', '2998-06-01')
  await expect.poll(tasks).toHaveLength(3)
  model.release()
  await expect.poll(() => list('ready'), SLOWLY).toHaveLength(3)
  await expect
    .poll(() => read('status.md').match(/^\[DONE\] \S+ \S+/gm))
    .toEqual(['busy', 'b-soon', 'a-late'].map((id) => `[DONE] ${agent} ${id}`))
})

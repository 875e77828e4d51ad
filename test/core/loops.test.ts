import { afterAll, beforeAll, expect, test } from 'vitest'
import { knowing } from '../support/facts'
import { addShop, promptsReceived, spawnOne, statusOf, waitFor } from '../support/fleet'
import { connectMcp } from '../support/mcp-client'
import { createSandbox, type Sandbox } from '../support/sandbox'
import { bash, fail, hold, say, tool, write, type Step } from '../support/script'

const times = (count: number, steps: (round: number) => Step | Step[]) =>
  Array.from({ length: count }, (_, round) => steps(round)).flat()
const edit = (path: string, from: string, to: string) =>
  tool('Edit', { file_path: path, old_string: from, new_string: to })
/** One command, which fails with each of these outputs in turn. */
const failing = (name: string, outputs: string[], between: (round: number) => Step[] = () => [], pipe = '') => [
  write(`${name}.txt`, `${outputs.join('\n')}\n`),
  ...times(outputs.length, (round) => [...between(round), bash(`sh next.sh ${name}${pipe}`)]),
]
const five = (output: (round: number) => string) => Array.from({ length: 5 }, (_, round) => output(round))
const read = tool('Read', { file_path: 'next.sh' })
const SAME = 'failed 5 times with the same error'

/** A name, a script, and for a loop the evidence. Each is judged at its end, while the turn goes on. */
type Case = [string, Step[], string?]

const LOOPS: Case[] = [
  [
    'the same test failure',
    failing(
      'a',
      five(() => 'expected 4, got 5'),
    ),
    `\`sh next.sh a\` ${SAME}`,
  ],
  ['a missing command', times(5, () => bash('no-such-tool build')), SAME],
  ['a failure with no output', times(5, () => bash('sh -c "exit 3"')), SAME],
  [
    'durations differ',
    failing(
      'b',
      five((n) => `1 failed in ${n}.${n}3s`),
    ),
    SAME,
  ],
  [
    'timestamps differ',
    failing(
      'c',
      five((n) => `2026-03-01T10:00:0${n}Z refused`),
    ),
    SAME,
  ],
  [
    'addresses differ',
    failing(
      'd',
      five((n) => `segfault at 0x7ff${n}a, pid ${n}12`),
    ),
    SAME,
  ],
  [
    'temporary folders differ',
    failing(
      'e',
      five((n) => `cannot open /tmp/run${n}x/db`),
    ),
    SAME,
  ],
  [
    'edits that only move the error',
    failing(
      'f',
      five((n) => `app.js:${n + 10} TypeError`),
      (n) => [write('f.js', `try ${n}`)],
    ),
    SAME,
  ],
  [
    'reading between the tries',
    failing(
      'g',
      five(() => 'no such module'),
      () => [read],
    ),
    SAME,
  ],
  ['two commands in turn', times(5, () => [bash('cat lost'), bash('cat gone')]), SAME],
  [
    'a pipe hides the status',
    failing(
      'h',
      five(() => 'Tests: 2 failed'),
      undefined,
      ' 2>&1 | tail -5',
    ),
    SAME,
  ],
  ['progress and then none', failing('i', ['3 failed', ...five(() => '2 failed')]), SAME],
  [
    'an edit and its reverse',
    [write('j.js', 'let a'), ...times(2, () => [edit('j.js', 'let', 'var'), edit('j.js', 'var', 'let')])],
    'undone its own edit of j.js 3 times',
  ],
  ['two versions of a file', times(5, (n) => write('k.js', `version ${n % 2}`)), 'undone its own edit of k.js'],
  ['three versions of a file', times(6, (n) => write('l.js', `version ${n % 3}`)), 'undone its own edit of l.js'],
  ['spend with no change', times(20, () => read), 'requests since the last change'],
]

const HEALTHY: Case[] = [
  [
    'fewer tests fail each time',
    failing(
      'm',
      five((n) => `${9 - n} failed`),
      (n) => [write('m.js', `fix ${n}`)],
    ),
  ],
  [
    'another error each time',
    failing(
      'n',
      five((n) => `${'abcde'[n]} is not defined`),
    ),
  ],
  ['four tries at one fault', failing('o', five(() => 'expected 4').slice(1), (n) => [write('o.js', `try ${n}`)])],
  ['red and green in turn', times(9, () => bash("sh -c 'rm green || { touch green; exit 1; }'"))],
  ['a long quiet build', [bash('sh -c "sleep 4"')]],
  ['a long noisy build', [bash('seq 50000')]],
  ['a build that passes each time', times(6, () => bash('echo "12 passed, 0 failed"'))],
  ['searches that find nothing', times(5, (n) => bash(`grep word${n} next.sh`))],
  ['one mistake with each of five commands', times(5, (n) => bash(`sh -c "exit 2" ${n}`))],
  ['waiting for CI', times(5, () => bash('sleep 0.1; cat ci-result'))],
  ['waiting for a server', times(5, () => [bash('cat server.pid'), bash('sleep 0.1')])],
  [
    'a fix taken out and put back',
    [write('p.js', 'bug'), edit('p.js', 'bug', 'fix'), edit('p.js', 'fix', 'bug'), edit('p.js', 'bug', 'fix')],
  ],
  [
    'debugging lines come and go',
    [write('q.js', 'run'), ...times(3, (n) => [edit('q.js', 'run', `log${n}`), edit('q.js', `log${n}`, 'run')])],
  ],
  ['one rename in many files', times(4, (n) => [write(`r${n}.js`, 'old'), edit(`r${n}.js`, 'old', 'new')])],
  ['reading before it writes', times(8, () => read)],
  ['spend with changes', times(7, (n) => [read, read, write('s.js', `part ${n}`)])],
]

// What the rules get wrong. docs/loops.md counts these too.
const MISSED: Case[] = [
  ['the command varies', times(5, (n) => bash(`cat absent # try ${n}`))],
  ['edits through the shell', times(5, (n) => bash(`echo ${n % 2} > t.js`))],
]
const FALSE_ALARMS: Case[] = [
  [
    'a known failure during other work',
    failing(
      'u',
      five(() => 'legacy.js: 1 problem'),
      (n) => [write(`u${n}.js`, 'feature')],
    ),
    SAME,
  ],
]

const CASES = [...LOOPS, ...HEALTHY, ...MISSED, ...FALSE_ALARMS]
const AGENTS = ['one', 'two', 'three']

let sandbox: Sandbox
let played = 0

beforeAll(async () => {
  sandbox = await createSandbox()
  // About 18 of the scripted model's requests.
  sandbox.configure({ loopAfterUsd: 0.03, strongerModels: { claude: 'claude-opus-4-5' } })
  await addShop(sandbox, {
    files: {
      '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash', 'Edit', 'Write'] } }),
      '.gitignore': '*.count\n',
      'next.sh': 'echo >> $1.count; sed -n "$(wc -l < $1.count)p" $1.txt; exit 1\n',
    },
  })
  for (const name of AGENTS) await spawnOne(sandbox, '--name', name, '--model', 'claude-sonnet-4-5')
})
afterAll(() => sandbox.dispose())

async function evidenceAgainst(name: string) {
  return (await statusOf(sandbox, name)).attention.find(({ reason }) => reason === 'looping')?.detail
}

/** Leaves the agent in its turn, with all of these steps known to Muster. A prompt starts every count afresh. */
async function play(name: string, steps: Step[]) {
  const gate = `Case ${++played}.`
  await sandbox.json('tell', name, sandbox.model.on(gate, ...steps, say(gate), bash('true'), hold(gate)))
  await sandbox.model.held(gate)
  await expect.poll(async () => (await statusOf(sandbox, name)).lastMessage).toBe(gate)
  return () => sandbox.model.release(gate)
}

test('loops are noticed, and healthy work is not [long]', { timeout: 600_000 }, async () => {
  const left = [...CASES]
  const found = new Map<string, string | undefined>()
  await Promise.all(
    AGENTS.map(async (name) => {
      for (let next = left.shift(); next; next = left.shift()) {
        const [title, steps] = next
        // The last case's files must not be seen as a change in the middle of this one.
        if (title.startsWith('spend')) await sandbox.json('conflicts', name)
        const end = await play(name, steps)
        found.set(title, await evidenceAgainst(name))
        end()
        await waitFor(sandbox, 'idle', name)
      }
    }),
  )
  expect(Object.fromEntries(found)).toEqual(
    Object.fromEntries(CASES.map(([title, , evidence]) => [title, evidence && expect.stringContaining(evidence)])),
  )
})

test('three turns in a row that end in an API error are a loop, until one goes well', async () => {
  for (const round of [1, 2, 3]) {
    expect(await evidenceAgainst('one')).toBeUndefined()
    await sandbox.json('tell', 'one', sandbox.model.on(`Fail ${round}.`, fail(500, 'Out of order')))
    await waitFor(sandbox, 'idle', 'one')
  }
  await expect.poll(() => evidenceAgainst('one')).toContain('3 turns in a row ended in an error')
  await sandbox.json('tell', 'one', 'Go on.')
  await expect.poll(() => evidenceAgainst('one')).toBeUndefined()
})

test("spend with no change counts at the user's own prices", () => {
  const tokens = { input: 1e6, output: 0, cacheRead: 0, cacheWrite: 0 }
  const requests = (from: number, length: number) =>
    Array.from({ length }, (_, id) => ({ kind: 'usage', at: 1, id: `${from + id}`, model: 'own', tokens }) as const)
  const { progress } = knowing(...requests(0, 3), { kind: 'tree', at: 1, id: 'edited' }, ...requests(3, 10))
  expect(progress.loop(5, {})).toBeNull()
  expect(progress.loop(5, { own: { input: 0.4, output: 1 } })).toBeNull()
  expect(progress.loop(5, { own: { input: 1, output: 1 } })?.text).toBe('$10.00 and 10 requests since the last change')
})

test('an agent that has moved on is no longer looping', async () => {
  const end = await play('one', [...times(5, () => bash('cat lost')), ...times(11, (n) => write('v.js', `${n}`))])
  expect(await evidenceAgainst('one')).toBeUndefined()
  end()
})

test.each(['nudge', 'interrupt', 'restart'])('a loop ends with "unstick %s"', async (how) => {
  await play(
    'two',
    times(5, () => bash(`cat ${how}`)),
  )
  expect(await evidenceAgainst('two')).toContain(SAME)
  const before = await statusOf(sandbox, 'two')
  const { call, close } = await connectMcp(sandbox)
  expect(await call('unstick', { agent: 'two', how }).finally(close)).toMatchObject({ isError: false })
  const after = await waitFor(sandbox, 'idle', 'two')
  expect(await evidenceAgainst('two')).toBeUndefined()
  const told = promptsReceived(sandbox).filter((text) => text.includes(`\`cat ${how}\` ${SAME}`))
  expect(told).toHaveLength(how === 'interrupt' ? 0 : 1)
  expect(after.conversationId).toBe(before.conversationId)
  expect(after.pid === before.pid).toBe(how !== 'restart')
  expect(after.model).toContain(how === 'restart' ? 'opus' : 'sonnet')
})

test('a loop of Codex is noticed', async () => {
  await spawnOne(sandbox, '--name', 'codex', '--program', 'codex')
  await play(
    'codex',
    times(5, () => bash('cat lost')),
  )
  expect(await evidenceAgainst('codex')).toContain(`\`cat lost\` ${SAME}`)
  expect((await sandbox.muster('unstick', 'codex', 'restart')).stderr).toContain('no stronger model for codex')
})

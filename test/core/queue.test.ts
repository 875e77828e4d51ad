import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import type { Fleet } from '../../src/core/agents/fleet'
import { fileSteps, prepareQueue } from '../../src/core/teams/queue'
import { Run, type Runs } from '../../src/core/teams/run'
import type { NewStep } from '../../src/core/teams/steps'
import { readTaskFile } from '../../src/core/teams/task-file'
import { TEAMS } from '../../src/core/teams/team'
import { teamViews } from '../../src/core/teams/view'
import { briefFor } from '../../src/core/teams/wording'
import { inboxOf } from '../../src/shared/inbox'
import { agent } from '../main/agents'

/** A run with no core and no agents, whose steps the test takes. */
function bench(team = 'stages: [{ name: draft, role: writer }, { name: ready, role: writer }]') {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'muster-')))
  onTestFinished(() => rmSync(root, { recursive: true }))
  const queue = join(root, 'queue')
  const reload = () => new Run('shop', join(root, 'log'))
  const run = reload()
  run.take({ kind: 'started', format: 1, team: TEAMS.parse(team, 'crew.yaml'), queue })
  prepareQueue(run)
  const take = (...steps: NewStep[]) => {
    for (const step of steps) run.take(step)
    fileSteps(run, String)
  }
  const read = (place: string) => readFileSync(join(queue, place), 'utf8')
  const write = (place: string, content: string | Buffer) => writeFileSync(join(queue, place), content)
  const add = (task: string, file: string, content: string | Buffer) => {
    write(`incoming/${file}`, content)
    take({ kind: 'added', task, stage: 'draft', ...readTaskFile(file, content.toString()) })
  }
  const texts = (folder: string) => readdirSync(join(queue, folder)).map((file) => read(`${folder}/${file}`))
  return { run, queue, reload, take, read, write, add, texts }
}

const handed = (text: string, agent = 'Ava'): NewStep => ({ kind: 'handed', task: 'a', agent, text })

test('what the user wrote or edited in the queue is kept', () => {
  const { take, read, write, add, texts } = bench()
  write('ready/a.md', 'From last year')
  add('a', 'a.md', 'Write')
  take({ kind: 'asked', task: 'a', agent: 'Ava', text: 'How long?' })
  write('questions/a.md', 'My answer')
  take({ kind: 'answered', task: 'a', text: 'Short' }, handed('Draft'))
  write('draft/a.md', 'My draft')
  take({ kind: 'overdue', task: 'a' })
  expect(read('draft/a.md')).toBe('My draft')
  take(handed('Final'))
  expect(texts('tasks/a/kept')).toEqual(['My draft', 'My answer', 'From last year'])
  expect(['incoming', 'questions', 'draft', 'ready'].flatMap(texts)).toEqual(['Final\n'])
})

test('a cancelled file that is not text keeps its bytes', () => {
  const { queue, take, add } = bench()
  const bytes = Buffer.from('Größe', 'latin1')
  add('a', 'a.txt', bytes)
  take({ kind: 'cancelled', task: 'a' })
  expect(readFileSync(join(queue, 'tasks/a/task.txt'))).toEqual(bytes)
})

test('a task that begins again leaves incoming/ to the one that has taken its name', () => {
  const { take, add, texts } = bench()
  add('a', 'today.md', 'Monday')
  take(handed('Draft'))
  add('b', 'today.md', 'Monday')
  take({ kind: 'retried', task: 'a', stage: 'draft', text: '', alone: false })
  take(handed('Another draft'))
  expect(texts('incoming')).toEqual(['Monday'])
})

test('a core that dies while it files leaves each file and line once', () => {
  const { run, reload, add, read, texts } = bench()
  add('a', 'a.md', 'Write')
  run.take(handed('Draft'))
  const next = reload()
  fileSteps(run, String)
  fileSteps(next, String)
  expect([read('status.md').match(/DONE/g), texts('draft'), texts('tasks/a')]).toEqual([
    ['DONE'],
    ['Draft\n'],
    ['Draft\n', 'Write'],
  ])
})

test('side by side, a question stands until its own agent has an answer', () => {
  const { run, take, add } = bench('{ code: true, stages: [{ name: draft, role: [writer, tester] }] }')
  add('a', 'a.md', 'Write')
  for (const agent of ['writer', 'tester']) take({ kind: 'claimed', task: 'a', agent, role: agent })
  for (const agent of ['writer', 'tester']) take({ kind: 'asked', task: 'a', agent, text: `The ${agent} asks` })
  take(handed('Tests', 'tester'))
  expect(run.tasks.get('a')).toMatchObject({
    state: 'question',
    problem: { text: expect.stringContaining('The writer asks') },
  })
  take({ kind: 'answered', task: 'a', text: 'Yes' }, handed('Code', 'writer'))
  expect(run.tasks.get('a')?.state).toBe('done')
})

test('a question whose agents are all gone is still in the inbox, with its task', () => {
  const { run, take, add } = bench()
  add('a', 'a.md', 'Write')
  take({ kind: 'asked', task: 'a', agent: 'Ava', text: 'How long?' })
  const teams = teamViews({ fleet: { all: [] } as unknown as Fleet, runs: { all: [run] } as Runs })
  expect(inboxOf([], [], teams)).toMatchObject([
    { agents: [{ name: 'crew in shop' }], reason: 'task', text: 'How long?', task: { id: 'a' } },
  ])
  const ranked = inboxOf([agent('shop-1', 'message'), agent('shop-2', 'login')], [], teams)
  expect(ranked.map(({ agents }) => agents[0]?.name)).toEqual(['shop-2', 'crew in shop', 'shop-1'])
})

test('the prompt for a task that is too long for it says where all of it is', () => {
  const { run, queue, add } = bench()
  add('short', 'short.md', 'Write')
  add('long', 'long.md', 'word '.repeat(10_000))
  const briefs = [...run.tasks.values()].map((task) => briefFor(run, task, 'writer', [], false))
  expect(briefs.map((brief) => /whole in (.*)\./.exec(brief)?.[1])).toEqual([undefined, join(queue, 'tasks/long')])
})

import { appendFileSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import type { Digest, Hit } from '../../src/shared/history'
import type { TimelineEntry } from '../../src/shared/timeline'
import { test } from '../support/fixtures'
import { addShop, promptsReceived, spawnOne, statusOf, tell, waitFor } from '../support/fleet'
import { shopOnGitHub } from '../support/hub'
import { outputOf, writeFiles } from '../support/sandbox'
import { ask, bash, say, subagent } from '../support/scripted-model'

test('search finds a phrase in live and archived conversations, in any case and across a huge line', async ({
  sandbox,
}) => {
  const { model } = sandbox
  await addShop(sandbox)
  await spawnOne(sandbox, '--prompt', model.on('First', say('Die GRÖSSE der "Äpfel"\nist (1+1) gleich')))
  await spawnOne(sandbox, '--program', 'codex', '--prompt', model.on('Second', say('Keine "äpfel" ist hier')))
  await sandbox.json('wait', 'shop-1', 'shop-2', '--state', 'idle')
  await sandbox.json('kill', 'shop-1')
  rmSync(join(sandbox.home, '.claude/projects'), { recursive: true })
  const copies = join(sandbox.musterHome, 'archive/shop-1/transcripts')
  appendFileSync(
    join(copies, readdirSync(copies)[0] ?? ''),
    `${'x'.repeat(9_500_000)}\n${'{"type":"noise"}\n'.repeat(100_000)}`,
  )
  expect(await sandbox.json<Hit[]>('search', '"ÄPFEL" ist')).toMatchObject([
    { agent: 'shop-2', archived: false, kind: 'reply', excerpt: ['Keine ', '"äpfel" ist', ' hier'] },
    { agent: 'shop-1', archived: true, excerpt: ['Die GRÖSSE der ', '"Äpfel" ist', ' (1+1) gleich'] },
  ])
  expect(outputOf(await sandbox.muster('search', '(1+1)'))).toMatch(/^shop-1 \(archived\) +reply +Die/)
  expect(await sandbox.json('search', 'input_tokens')).toEqual([])
  expect(await sandbox.json<TimelineEntry[]>('timeline', 'shop-1')).toContainEqual(
    expect.objectContaining({ kind: 'prompt', text: 'First' }),
  )
})

test('the digest says what merged, finished and got stuck, and the timeline shows subagents [long]', async ({
  sandbox,
}) => {
  const { model } = sandbox
  const { agentWithPull } = await shopOnGitHub(sandbox)
  const { pr } = await agentWithPull()
  await spawnOne(sandbox, '--prompt', model.on('Finish', say('All done')))
  await spawnOne(sandbox, '--prompt', model.on('Wonder', ask('Which one?', ['A', 'B'])))
  await Promise.all([waitFor(sandbox, 'idle', 'shop-2'), waitFor(sandbox, 'blocked', 'shop-3')])
  pr.merge()
  await sandbox.json('cleanup')
  const stuck = [{ agent: 'shop-3', text: expect.stringContaining('Which one?') }]
  expect(await sandbox.json<Digest>('digest')).toMatchObject({
    merged: [{ agent: 'shop-1', archived: true, text: expect.stringMatching(/^#1 /) }],
    finished: [{ agent: 'shop-2', text: 'All done' }],
    stuck,
  })
  expect(outputOf(await sandbox.muster('digest', '--since', '2h'))).toMatch(
    /: 1 merged, 1 finished, 1 stuck\.\nmerged +shop-1/,
  )
  await sandbox.json('seen', 'shop-2')
  expect(await sandbox.json('digest')).toMatchObject({ merged: [], finished: [], stuck })
  expect(await sandbox.muster('digest', '--since', 'lunch')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('30m'),
  })

  await sandbox.json('tell', 'shop-2', model.on('Delegate', subagent('Count the files', say('Two'))), '--wait')
  expect(await sandbox.json('timeline', 'shop-2')).toContainEqual(
    expect.objectContaining({ kind: 'subagent', text: 'Agent Count the files' }),
  )
  const save = model.on('Save', bash('git commit --allow-empty -m Saved && sleep 1.1'), say('It is'))
  await sandbox.json('tell', 'shop-2', save, '--wait')
  const kinds = (await sandbox.json<TimelineEntry[]>('timeline', 'shop-2')).map(({ kind }) => kind)
  expect(kinds.slice(-4)).toEqual(['tool', 'result', 'commit', 'reply'])
})

test('an agent that is put to sleep wakes in its conversation', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnOne(sandbox, '--prompt', 'Before')
  const { conversationId } = await waitFor(sandbox, 'idle')
  expect(await sandbox.json('sleep', 'shop-1')).toMatchObject([{ state: 'asleep', pid: null, cutOff: false }])
  await tell(sandbox, 'After', '--wait')
  expect([(await statusOf(sandbox)).conversationId, promptsReceived(sandbox)]).toEqual([
    conversationId,
    ['Before', 'After'],
  ])
})

test('a setting is changed in place with its comments, and a wrong one changes nothing', async ({ sandbox }) => {
  const text = '# Mine\ntheme: light # by day\nfont:\n  # Small\n  size: 10\n'
  writeFiles(sandbox.musterHome, { 'config.yaml': text })
  const file = () => readFileSync(join(sandbox.musterHome, 'config.yaml'), 'utf8')
  for (const [key, value, cause] of [
    ['theme', 'blue', 'theme: Invalid option'],
    ['thme', 'dark', 'Unrecognized key'],
    ['shortcuts.inbox', 'Ctrl+C', 'Must be a letter'],
    ['globalShortcut', 'Ctrl+Alt+J', 'belongs to the terminal'],
    ['editor', '"open', 'not YAML'],
  ] as const)
    expect((await sandbox.muster('config', 'set', key, value)).stderr).toContain(cause)
  expect(file()).toBe(text)
  await sandbox.json('config', 'set', 'theme', 'dark')
  await sandbox.json('config', 'set', 'font.size', '14')
  await sandbox.json('config', 'set', 'programs.my.tool.command', 'cat')
  await sandbox.json('config', 'set', 'prices.gpt-4.1', '{ input: 2, output: 8 }')
  await sandbox.json('config', 'set', 'projects.my.shop.path', '~/shop')
  await sandbox.json('config', 'set', 'projects.my.shop.guards.push', 'false')
  await sandbox.json('config', 'set', 'projects.my.shop.checks.type-check', 'tsc')
  expect(file()).toContain('# Mine\ntheme: dark # by day\nfont:\n  # Small\n  size: 14\n')
  await sandbox.json('config', 'set', 'theme', '')
  expect(await sandbox.json('config', 'get')).toMatchObject({
    settings: {
      theme: 'system',
      programs: { 'my.tool': { command: 'cat' } },
      prices: { 'gpt-4.1': { input: 2 } },
      projects: { 'my.shop': { guards: { push: false }, checks: { 'type-check': 'tsc' } } },
    },
  })
})

import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import type { InboxEntry } from '../../src/shared/inbox'
import { test } from '../support/fixtures'
import { addShop, crash, spawnOne, spawnScript, statusOf, waitFor } from '../support/fleet'
import { writeFiles, type Sandbox } from '../support/sandbox'
import { ask, askToRun, bash, mcp, say, script, subagent, tool, write, type Step } from '../support/scripted-model'

const inbox = (sandbox: Sandbox) => sandbox.json<InboxEntry[]>('inbox')
const namesIn = ({ agents }: InboxEntry) => agents.map(({ name }) => name).sort()

/** Once the whole request of that many agents is known. */
async function asking(sandbox: Sandbox, count: number) {
  const known = async () => (await inbox(sandbox)).flatMap((entry) => (entry.request ? entry.agents : []))
  await expect.poll(known).toHaveLength(count)
  return inbox(sandbox)
}

// Claude Code drops invisible characters from a prompt, but not their JSON escapes.
const escaped = (json: string) => json.replace(/\p{Cf}/gu, (each) => `\\u${each.charCodeAt(0).toString(16)}`)

for (const program of ['claude', 'codex']) {
  const spawn = (sandbox: Sandbox, ...steps: Step[]) =>
    spawnOne(sandbox, '--program', program, '--prompt', escaped(script(...steps)))

  test(`${program}: only whole matches are grouped, and one that joins later is not answered`, async ({ sandbox }) => {
    await addShop(sandbox)
    const long = `echo ${'word '.repeat(70)}>`
    const agents = [await spawn(sandbox, askToRun(`${long} other`))]
    await asking(sandbox, 1)
    agents.push(await spawn(sandbox, askToRun(`${long} same`)), await spawn(sandbox, askToRun(`${long} same`)))
    const entries = await asking(sandbox, 3)
    expect(entries.map(namesIn)).toEqual([['shop-2', 'shop-3'], ['shop-1']])
    expect((await sandbox.muster('inbox')).stdout).toMatch(/2 agents want `echo word.*> same\n.*> other\n/s)

    agents.push(await spawn(sandbox, askToRun(`${long} same`)))
    expect((await asking(sandbox, 4)).map(namesIn)[0]).toHaveLength(3)
    const id = entries[0]?.id ?? ''
    expect((await sandbox.musterWith({ env: { MUSTER_AGENT: 'shop-1' } }, 'decide', id, 'allow')).status).toBe(1)
    await sandbox.json('decide', id, 'allow')
    await Promise.all(['shop-2', 'shop-3'].map((name) => waitFor(sandbox, 'idle', name)))
    expect(agents.map(({ worktree }) => existsSync(join(worktree, 'same')))).toEqual([false, true, true, false])
    expect((await sandbox.muster('decide', id, 'allow')).status).toBe(1)
    expect((await inbox(sandbox)).map(({ reason }) => reason).join()).toBe('permission,permission,finished,finished')
  })

  test(`${program}: an entry holds the whole command, edit or tool call [long]`, async ({ sandbox }) => {
    await addShop(sandbox)
    const part = (text: unknown, more = {}) => expect.objectContaining({ text, ...more })
    const added = (line: string) => part(expect.stringContaining(`+${line}`), { isDiff: true })
    const edit = tool('Edit', { file_path: 'src/b', old_string: 'two\nend', new_string: '2\nend' })
    const outside = join(sandbox.home, 'shop/README.md')
    const long = `echo ${'a word '.repeat(600)}> ./long`
    const cases: [Step, unknown][] = [
      [askToRun('touch a\u202e\u200b;\ntouch  ./c'), part('touch a<U+202E><U+200B>;\ntouch  ./c')],
      [askToRun(long), part(long)],
      [write('src/b', 'one'), added('one')],
      [write('src/b', 'two\nend'), added('two')],
      [mcp('muster', 'tell', { agent: 'x', text: 'y'.repeat(400) }), part('y'.repeat(400), { name: 'text' })],
    ]
    if (program === 'claude')
      cases.push(
        [edit, part('-two\n+2\n end', { isDiff: true })],
        [tool('Read', { file_path: outside }), part(outside)],
        [bash('touch d', 'Make a file'), part('touch d')],
        [subagent('Help', askToRun('touch e')), part('touch e')],
      )
    await spawn(sandbox, ...cases.map(([step]) => step))
    for (const [, expected] of cases) {
      const parts = async () => (await inbox(sandbox))[0]?.request?.parts ?? []
      await expect.poll(parts).toContainEqual(expected)
      expect((await sandbox.muster('answer', 'shop-1', 'allow', '--request', 'another')).status).toBe(1)
      await sandbox.json('decide', (await inbox(sandbox))[0]?.id ?? '', 'allow')
    }
  })
}

test('edits are grouped across worktrees, and a question and a last message are whole', async ({ sandbox }) => {
  await addShop(sandbox)
  const message = `First line.\n\n${'More. '.repeat(80)}End.`
  await spawnOne(
    sandbox,
    '--count',
    '2',
    '--prompt',
    script(write('a', 'x'), ask('Which?', ['A (new)', 'B']), say(message)),
  )
  const [edit] = await asking(sandbox, 2)
  expect(edit).toMatchObject({ detail: 'Write a', agents: [{}, {}] })
  await sandbox.json('decide', edit?.id ?? '', 'allow')
  const question = { text: 'Which?', request: { options: [{ label: 'A (new)' }, { label: 'B' }] } }
  await expect.poll(() => inbox(sandbox)).toMatchObject([question, question])
  await sandbox.json('decide', (await inbox(sandbox))[0]?.id ?? '', 'A (new)')
  await expect.poll(() => inbox(sandbox)).toMatchObject([question, { reason: 'finished', text: message }])
})

test('a description splits no group, and a write says when it replaces a file [long]', async ({ sandbox }) => {
  await addShop(sandbox)
  const spawn = (why: string) =>
    spawnOne(sandbox, '--prompt', script(bash('touch a', why), tool('Read', { file_path: 'b' }), write('b', 'new')))
  const [{ worktree }] = [await spawn('Make a file'), await spawn('Create a')]
  writeFiles(worktree, { b: 'old' })
  const [group, ...others] = await asking(sandbox, 2)
  expect(others).toEqual([])
  await sandbox.json('decide', group?.id ?? '', 'allow')
  const details = async () => (await inbox(sandbox)).map(({ detail }) => detail).sort()
  await expect.poll(details).toEqual(['Overwrite b', 'Write b'])
})

test('a snooze outlives the core, and ends with its time or with anything new', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnScript(sandbox)
  const notify = (text: string) => sandbox.musterWith({ env: { MUSTER_AGENT: 'shop-1' } }, 'notify', text)
  await notify('First')
  const [first] = await inbox(sandbox)
  await sandbox.json('snooze', 'shop-1')
  await crash(sandbox, 'core')
  expect(await statusOf(sandbox)).toMatchObject({ attention: [], snoozed: { attention: [{ detail: 'First' }] } })
  expect((await sandbox.muster('inbox')).stdout).toBe('Nothing needs you.\n')

  await notify('Second')
  // Neither reaches what came after the entry that was shown.
  for (const command of ['snooze', 'seen']) await sandbox.json(command, 'shop-1', '--up-to', first?.since ?? '')
  expect(await inbox(sandbox)).toMatchObject([{ text: 'Second' }])

  await sandbox.json('snooze', 'shop-1')
  await sandbox.json('snooze', 'shop-1', '--minutes', '0.01')
  await expect.poll(() => inbox(sandbox)).toMatchObject([{ text: 'Second' }])
})

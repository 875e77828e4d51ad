import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, onTestFinished } from 'vitest'
import { snapshotAt } from '../../src/core/diff/snapshots'
import { snapshotTree } from '../../src/core/git/snapshot'
import { landingOrder } from '../../src/core/radar/order'
import { Radar, sideOf } from '../../src/core/radar/radar'
import type { Receipt } from '../../src/shared/agent'
import type { Conflict, ConflictInFull, Landing } from '../../src/shared/foresight'
import { test } from '../support/fixtures'
import { addShop, crash, promptsReceived, spawnOne, spawnScript, statusOf, waitFor } from '../support/fleet'
import { reactionsOf, shopOnGitHub } from '../support/hub'
import { connectMcp } from '../support/mcp-client'
import { outputOf, writeFiles, type Sandbox } from '../support/sandbox'
import { bash, script } from '../support/script'
import { kill, leaveWork, SHOP_FILES, stallGit, stateOf, writeScript } from './work'

/** Thirty lines, of which some are replaced. */
const text = (name: string, changes: Record<number, string> = {}) =>
  Array.from({ length: 30 }, (_, line) => `${changes[line + 1] ?? `${name} line ${line + 1}`}\n`).join('')
const cart = (changes: Record<number, string> = {}) => ({ 'cart.txt': text('cart', changes) })

/** Park and Miller's generator. */
function seeded(seed: number) {
  let state = (seed + 1) * 7919
  const below = (count: number) => (state = (state * 48_271) % 2_147_483_647) % count
  return { below, pick: <Item>(items: Item[]) => items[below(items.length)] as Item }
}

const TEXTS = ['cart.txt', 'lib/größe 1.txt', 'lib/tax.txt']

/** One or two changes to a checkout. Few names and lines, so that two sides often meet. */
function change(folder: string, who: string, { below, pick }: ReturnType<typeof seeded>) {
  const at = (path: string) => join(folder, path)
  const move = (from: string, to: string) => {
    if (!existsSync(at(from)) || existsSync(at(to))) return
    mkdirSync(dirname(at(to)), { recursive: true })
    renameSync(at(from), at(to))
  }
  const edit = () => {
    const path = pick(TEXTS)
    if (existsSync(at(path)))
      writeFiles(folder, { [path]: text(path, { [pick([3, 4, 6, 25])]: pick([who, who, 'same']) }) })
  }
  const add = () => {
    rmSync(at('new'), { recursive: true, force: true })
    writeFiles(folder, { [pick(['new', 'new', 'new/inside.txt', 'lib/added.txt'])]: text(pick([who, 'same'])) })
  }
  const changes = [
    edit,
    edit,
    edit,
    add,
    add,
    () => move(pick(TEXTS), pick(['moved.txt', `${who}.txt`])),
    () => move('lib', pick(['src', who])),
    () => rmSync(at(pick([...TEXTS, 'lib', 'logo.png'])), { recursive: true, force: true }),
    () => writeFiles(folder, { 'logo.png': `\0${pick([who, 'same'])}` }),
  ]
  for (let left = 1 + below(2); left > 0; left--) pick(changes)()
}

describe('seeded pairs of changes agree with git merge', () => {
  test.for([0, 50, 100, 150])('fifty from seed %i [long]', async (from, { sandbox }) => {
    const files = { ...Object.fromEntries(TEXTS.map((path) => [path, text(path)])), 'logo.png': '\0logo' }
    const repo = { cwd: sandbox.repo('shop', { files }), env: sandbox.env }
    const tip = sandbox.git(repo.cwd, 'rev-parse', 'HEAD')
    const sh = async (commands: string) => outputOf(await sandbox.run('sh', ['-ec', commands]))
    await sh(
      'for who in a b; do git -C shop worktree add -q --detach ../$who; done; git config --global maintenance.auto false',
    )
    const kinds = { conflict: 0, overlap: 0, apart: 0 }
    for (let seed = from; seed < from + 50; seed++) {
      const random = seeded(seed)
      const radar = new Radar('shop')
      for (const who of ['a', 'b']) {
        const cwd = join(sandbox.home, who)
        change(cwd, who, random)
        const kept = random.pick(['loose', 'loose', 'staged', 'committed'])
        if (kept !== 'loose') sandbox.git(cwd, 'add', '--all')
        if (kept === 'committed') sandbox.git(cwd, 'commit', '--allow-empty', '-m', who)
        const place = { checkout: { ...repo, cwd }, folder: join(repo.cwd, '.git/worktrees', who), base: 'main' }
        radar.sides.set(who, await sideOf(repo, who, await snapshotAt(place), tip))
      }
      await radar.update(repo, 'main')

      const [status, ...unmerged] = (
        await sh(`for who in a b; do git -C $who add --all; git -C $who commit -q --allow-empty -m $who; done
          git -C a merge --no-commit --no-ff worktrees/b/HEAD >/dev/null && printf '0\\0' || printf '%s\\0' $?
          git -C a diff -z --name-only --diff-filter=U
          for who in a b; do git -C $who reset -q --hard main; done`)
      )
        .split('\0')
        .filter(Boolean)
      const [meeting] = radar.meetings
      const found = meeting?.files.toSorted() ?? []
      expect({ seed, status }).toEqual({ seed, status: found.length > 0 ? '1' : '0' })
      const wanted = [...new Set(unmerged.map((path) => path.replace(/~.*/, '')))].sort()
      // A folder that was split in two stops the merge with no file unmerged.
      if (wanted.length > 0) expect({ seed, files: found }).toEqual({ seed, files: wanted })
      kinds[found.length > 0 ? 'conflict' : meeting ? 'overlap' : 'apart']++
    }
    expect(Math.min(...Object.values(kinds))).toBeGreaterThan(0)
  })
})

test('a snapshot has what git add would', async ({ sandbox }) => {
  const cwd = sandbox.repo('shop', { files: { ...SHOP_FILES, 'lib/a': 'a\n', 'src/a': 'a\n', 'tab\tbed': '' } })
  const checkout = { cwd, env: sandbox.env }
  const replace = (path: string, make: (path: string) => void) => {
    rmSync(join(cwd, path), { recursive: true })
    make(join(cwd, path))
  }
  const changes = [
    () => leaveWork(sandbox, cwd),
    () => writeFiles(cwd, { 'tab\tbed': 'x', 'tab\tnew': 'x', '*': 'x' }),
    () => sandbox.git(cwd, 'add', '--intent-to-add', 'notes'),
    () => replace('run', (path) => writeFiles(path, { inside: '' })),
    () => replace('lib', () => writeFiles(cwd, { lib: '' })),
    () => replace('src', (path) => symlinkSync('notes', path)),
    () => sandbox.git(cwd, 'add', '--all'),
    () => sandbox.repo('shop/nested'),
    () => sandbox.git(cwd, 'init', 'unborn'),
  ]
  for (const [step, make] of changes.entries()) {
    make()
    const { tree } = await snapshotAt({ checkout, folder: join(cwd, '.git'), base: 'main' })
    expect({ step, tree }).toEqual({ step, tree: await snapshotTree(checkout) })
  }
})

test('no landing order needs fewer updates', () => {
  const agents = ['0', '1', '2', '3', '4', '5', '6', '7']
  for (let seed = 0; seed < 100; seed++) {
    const { below } = seeded(seed)
    const pairs = agents.flatMap((a) => agents.flatMap((b) => (a < b && below(3) === 0 ? [[a, b] as const] : [])))
    const conflicts = pairs.map(([a, b]): Conflict => ({
      project: '',
      agents: [a, b],
      base: null,
      files: ['x'],
      overlaps: [],
    }))
    const groups = Array.from({ length: 256 }, (_, bits) => agents.filter((agent) => bits & (1 << Number(agent))))
    const calm = groups.filter((group) => !pairs.some((pair) => pair.every((agent) => group.includes(agent))))
    const free = landingOrder('', agents, conflicts).filter(({ after }) => after.length === 0)
    expect(free).toHaveLength(Math.max(...calm.map((group) => group.length)))
  }
})

const conflicts = (sandbox: Sandbox, ...args: string[]) => sandbox.json<ConflictInFull[]>('conflicts', ...args)
const alarmOf = async (sandbox: Sandbox, name: string) =>
  (await statusOf(sandbox, name)).attention.find(({ reason }) => reason === 'conflict')

/** A project with that many script agents, and their worktrees. */
async function shopWith(sandbox: Sandbox, count: number) {
  sandbox.configure({ capacity: { maxLoad: 1000 }, github: { pollEvery: 1 } })
  const repo = await addShop(sandbox, { files: { ...cart(), 'tax.txt': text('tax') } })
  const worktrees: string[] = []
  while (worktrees.length < count) worktrees.push((await spawnScript(sandbox)).worktree)
  const [one = '', two = '', three = ''] = worktrees
  return { repo, one, two, three }
}

test('tells a conflict from an overlap, orders the landings, and touches nothing', async ({ sandbox }) => {
  const { repo, one, two, three } = await shopWith(sandbox, 3)
  expect((await sandbox.muster('conflicts')).stdout).toBe('No conflicts.\n')
  writeFiles(one, { ...cart({ 3: 'one' }), notes: 'a file\n' })
  sandbox.commit(two, cart({ 3: 'two' }))
  writeFiles(three, { ...cart({ 25: 'three' }), 'notes/a.txt': 'in a folder\n' })
  sandbox.git(three, 'add', 'cart.txt')
  const everything = () => [
    sandbox.git(repo, 'for-each-ref'),
    ...[one, two, three].map((each) => stateOf(sandbox, each)),
  ]
  const before = everything()
  // As if each were in the middle of a commit.
  const locks = ['shop-1', 'shop-2', 'shop-3'].map((name) => `.git/worktrees/${name}/index.lock`)
  writeFiles(repo, Object.fromEntries(locks.map((lock) => [lock, ''])))

  const hunk = 'Line 3:\n<<<<<<< shop-1\none\n=======\ntwo\n>>>>>>> shop-2'
  expect(await conflicts(sandbox, '--all')).toMatchObject([
    { agents: ['shop-1', 'shop-2'], files: ['cart.txt'], overlaps: [], hunks: [{ file: 'cart.txt', text: hunk }] },
    { agents: ['shop-1', 'shop-3'], files: ['notes'], overlaps: ['cart.txt'] },
    { agents: ['shop-2', 'shop-3'], files: [], overlaps: ['cart.txt'] },
  ])
  expect(await conflicts(sandbox, 'shop-2')).toHaveLength(1)
  expect(await sandbox.json<Landing[]>('landing-order')).toMatchObject([
    { agent: 'shop-2', after: [] },
    { agent: 'shop-3', after: [] },
    { agent: 'shop-1', after: ['shop-2', 'shop-3'] },
  ])
  for (const lock of locks) rmSync(join(repo, lock))
  expect(everything()).toEqual(before)

  sandbox.git(repo, 'gc', '--quiet', '--prune=now')
  writeFiles(three, cart({ 3: 'three' }))
  expect(await conflicts(sandbox, 'shop-3')).toHaveLength(2)
})

test('a conflict with a base that has moved is not blamed on an agent that started later', async ({ sandbox }) => {
  const { repo, one } = await shopWith(sandbox, 1)
  writeFiles(one, { ...cart({ 3: 'one' }), 'tax.txt': text('tax', { 3: 'one' }) })
  expect(await conflicts(sandbox)).toEqual([])
  sandbox.commit(repo, cart({ 3: 'base' }))
  await expect.poll(() => alarmOf(sandbox, 'shop-1')).toMatchObject({ detail: 'with main in cart.txt' })

  const two = (await spawnScript(sandbox)).worktree
  writeFiles(two, { 'tax.txt': text('tax', { 25: 'two' }) })
  const withBase = { agents: ['shop-1'], base: 'main', files: ['cart.txt'] }
  expect(await conflicts(sandbox)).toMatchObject([withBase])
  rmSync(join(two, 'tax.txt'))
  writeFiles(two, { 'vat.txt': text('tax', { 3: 'two' }) })
  expect(await conflicts(sandbox)).toMatchObject([withBase, { agents: ['shop-1', 'shop-2'], files: ['vat.txt'] }])

  sandbox.git(repo, 'branch', '-m', 'main', 'trunk')
  expect(await sandbox.muster('conflicts')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no branch main') as string,
  })
})

test('work that has landed is left out, but not the edits made since', async ({ sandbox }) => {
  const { one, two } = await shopWith(sandbox, 2)
  sandbox.commit(one, cart({ 3: 'one' }))
  outputOf(await sandbox.muster('land', 'shop-1', '--squash'))
  expect(await conflicts(sandbox, '--all')).toEqual([])
  writeFiles(one, { 'new.txt': 'one\n' })
  writeFiles(two, { 'new.txt': 'two\n' })
  expect(await conflicts(sandbox)).toMatchObject([{ agents: ['shop-1', 'shop-2'], files: ['new.txt'] }])
})

test("the orchestrator's radar follows a push to the base, a rebase and a PR that lands [long]", async ({
  sandbox,
}) => {
  const { path, push, agentWithPull, prs } = await shopOnGitHub(sandbox)
  const { agent, pr } = await agentWithPull()
  const { worktree } = await spawnScript(sandbox)
  push(agent, { 'cart.txt': 'one\n' })
  sandbox.commit(worktree, { 'tax.txt': 'two\n' })
  writeFiles(worktree, { 'cart.txt': 'two\n' })
  sandbox.git(sandbox.home, 'clone', `${path}.git`, 'colleague')
  sandbox.commit(join(sandbox.home, 'colleague'), { 'tax.txt': 'colleague\n' })
  sandbox.git(join(sandbox.home, 'colleague'), 'push')
  const { call, close } = await connectMcp(sandbox)
  onTestFinished(close)
  expect(JSON.parse((await call('conflicts')).text)).toMatchObject([
    { agents: ['shop-2'], base: 'main', files: ['tax.txt'] },
    { agents: ['shop-1', 'shop-2'], files: ['cart.txt'] },
  ])
  expect((await call('landing_order')).text).toMatch(/"shop-1"}.*"shop-2","after":\["main","shop-1"]/)
  expect((await call('reconcile', { agent: 'shop-2', other: 'shop-1', after: true })).text).toContain('will be told')

  sandbox.commit(worktree, {})
  expect((await sandbox.run('git', ['rebase', 'origin/main'], { cwd: worktree })).status).toBe(1)
  expect((await call('conflicts')).text).toBe('[]\nshop-2 is left out: It is in the middle of a rebase.')
  sandbox.git(worktree, 'rebase', '--skip')
  await prs()
  expect(await alarmOf(sandbox, 'shop-2')).toMatchObject({ detail: 'with shop-1 in cart.txt' })

  pr.merge()
  await prs()
  await expect.poll(() => alarmOf(sandbox, 'shop-2')).toMatchObject({ detail: 'with main in cart.txt' })
  expect(await reactionsOf(sandbox, 'shop-2')).toEqual([expect.stringContaining('shop-1 has landed')])
})

test('a Claude Code agent is flagged unasked, is told of its rival, and updates after the landing [long]', async ({
  sandbox,
}) => {
  const { one } = await shopWith(sandbox, 1)
  sandbox.commit(one, cart({ 3: 'one' }))
  const setLine = (line: string) => script(bash(`perl -pi -e '$_ = "${line}\\n" if $. == 3' cart.txt`))
  writeFiles(sandbox.home, { '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash'] } }) })
  await spawnOne(sandbox, '--prompt', setLine('two'))
  await expect
    .poll(() => alarmOf(sandbox, 'shop-2'), { timeout: 60_000 })
    .toMatchObject({ detail: 'with shop-1 in cart.txt' })
  expect(await alarmOf(sandbox, 'shop-1')).toBeUndefined()

  expect(await sandbox.json<Receipt[]>('reconcile', 'shop-2', 'shop-1')).toMatchObject([{ agent: 'shop-2' }])
  await expect.poll(() => promptsReceived(sandbox).at(-1)).toMatch(/shop-1 is changing[^]*cannot merge[^]*\+one/)
  await sandbox.json('tell', 'shop-2', setLine('cart line 3'))
  await expect.poll(() => alarmOf(sandbox, 'shop-2'), { timeout: 60_000 }).toBeUndefined()

  const updates = () => promptsReceived(sandbox).filter((prompt) => prompt.includes('shop-1 has landed'))
  expect(await sandbox.json('reconcile', 'shop-2', 'shop-1', '--after')).toEqual([])
  await waitFor(sandbox, 'idle', 'shop-2')
  expect(updates()).toEqual([])
  outputOf(await sandbox.muster('land', 'shop-1'))
  await expect.poll(updates).toHaveLength(1)
  // There is nothing left to wait for.
  expect(await sandbox.json('reconcile', 'shop-2', 'shop-1', '--after')).toHaveLength(1)
  await expect.poll(updates).toHaveLength(2)

  expect((await sandbox.muster('reconcile', 'shop-2', '--after')).status).toBe(2)
  expect((await sandbox.muster('reconcile', 'shop-2', 'shop-1')).stderr).toContain('no file in common')
})

test('the base is fetched unasked for an agent that has long been at work [long]', async ({ sandbox }) => {
  sandbox.configure({ github: { pollEvery: 1 } })
  const repo = await addShop(sandbox, { files: cart(), remote: true })
  await spawnScript(sandbox, 'echo mine >cart.txt; echo Edited')
  const record = join(sandbox.musterHome, 'agents/shop-1/agent.json')
  writeFileSync(record, readFileSync(record, 'utf8').replace(/"createdAt": ?\d+/, '"createdAt": 1'))
  sandbox.git(sandbox.home, 'clone', `${repo}.git`, 'colleague')
  sandbox.commit(join(sandbox.home, 'colleague'), cart({ 3: 'colleague' }))
  sandbox.git(join(sandbox.home, 'colleague'), 'push')
  await crash(sandbox, 'core')
  await expect
    .poll(() => alarmOf(sandbox, 'shop-1'), { interval: 1000, timeout: 60_000 })
    .toMatchObject({ detail: 'with main in cart.txt' })
})

test('a kill waits for a snapshot under way, and a restore brings the conflict back', async ({ sandbox }) => {
  const stall = stallGit(sandbox, '--replace')
  const { repo, one, two } = await shopWith(sandbox, 2)
  writeFiles(one, cart({ 3: 'one' }))
  sandbox.commit(two, cart({ 3: 'two' }))
  const before = stateOf(sandbox, one)
  const looking = sandbox.muster('conflicts', 'shop-1')
  await expect.poll(stall.isReached).toBe(true)
  const killing = kill(sandbox)
  await statusOf(sandbox, 'shop-2')
  stall.release()
  await Promise.all([looking, killing])
  expect(await conflicts(sandbox)).toEqual([])
  expect(await alarmOf(sandbox, 'shop-2')).toBeUndefined()

  await sandbox.json('restore', 'shop-1')
  expect(stateOf(sandbox, one)).toEqual(before)
  // A new core knows no snapshot, and must look at the rival too.
  await sandbox.json('stop')
  expect(await conflicts(sandbox, 'shop-2')).toMatchObject([{ agents: ['shop-1', 'shop-2'] }])
  await expect.poll(() => readdirSync(join(repo, '.git/worktrees/shop-1')).join()).not.toMatch(/muster-index|\.lock/)
})

test('merges only the pairs that have changed, and looks at no agent that is at rest', async ({ sandbox }) => {
  const log = join(sandbox.root, 'git.log')
  writeScript(join(sandbox.bin, 'git'), `echo "$1" >>${log}\nexec ${sandbox.root}/system/git "$@"`)
  const { repo, one, two, three } = await shopWith(sandbox, 3)
  writeFiles(one, { ...cart({ 3: 'one' }), 'tax.txt': 'one\n' })
  writeFiles(two, cart({ 3: 'two' }))
  writeFiles(three, { 'tax.txt': 'three\n' })
  expect(await conflicts(sandbox)).toHaveLength(2)
  const count = (word: string) =>
    readFileSync(log, 'utf8')
      .split('\n')
      .filter((line) => line === word).length
  const [merges, snapshots] = [count('merge-tree'), count('write-tree')]

  writeFiles(two, cart({ 3: 'two again' }))
  await conflicts(sandbox, 'shop-2')
  expect([count('merge-tree'), count('write-tree')]).toEqual([merges + 1, snapshots + 1])
  // The alarm shows that a sweep in the background has come and gone.
  sandbox.commit(repo, { 'tax.txt': 'base\n' })
  await expect.poll(() => alarmOf(sandbox, 'shop-1')).toMatchObject({ detail: 'with main in tax.txt' })
  expect([count('merge-tree'), count('write-tree')]).toEqual([merges + 3, snapshots + 1])
})

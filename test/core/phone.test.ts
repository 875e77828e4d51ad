import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { setClock } from '../faults/clock'
import { test } from '../support/fixtures'
import { addShop, crash, promptsReceived, spawnOne, statusOf } from '../support/fleet'
import { shopOnGitHub } from '../support/hub'
import { withTelegram } from '../support/phone'
import { ask, bash, say, script, write } from '../support/scripted-model'
import { startSshHost } from '../support/ssh-host'
import { BOT_TOKEN, OWNER } from '../support/telegram'

const STRANGER = 666

test('only the account that sends the code is obeyed, through faults of Telegram and of the core', async ({
  sandbox,
}) => {
  setClock(sandbox, 0)
  const phone = await withTelegram(sandbox)
  expect((await sandbox.muster('phone', 'pair', '--token', '1:wrong')).stderr).toContain('refuses the token')
  const guessed = await phone.newCode()
  for (let guess = 0; guess < 5; guess++) phone.write(`0000000${guess}`, { from: STRANGER })
  phone.write(guessed)
  await expect.poll(phone.status).toMatchObject({ state: 'off', problem: expect.stringContaining('5 wrong codes') })

  const code = await phone.newCode()
  phone.write(code, { from: STRANGER, type: 'group' })
  phone.write(code)
  phone.write(code, { from: STRANGER })
  phone.write('/status', { from: STRANGER })
  phone.write('/prs', { type: 'group' })
  phone.write('/spawn shop', { ageSeconds: 7200 })
  await phone.message('2h late')
  expect(phone.messages.map(({ chat }) => chat)).toEqual([OWNER, OWNER])

  // No agent runs, so only the phone calls for the next core.
  await expect.poll(phone.isAllConfirmed).toBe(true)
  await crash(sandbox, 'core')
  phone.faults.limitNext = true
  phone.write('/tasks')
  await phone.message('No tasks.')

  phone.faults.outage = true
  phone.cut()
  await expect.poll(phone.status).toMatchObject({ problem: expect.stringContaining('cannot be reached') })
  phone.write('/status')
  phone.faults.outage = false
  await phone.message('No agents.')
  await expect.poll(phone.status).toMatchObject({ state: 'paired', problem: null })

  await expect.poll(phone.isAllConfirmed).toBe(true)
  await fetch(`${phone.url}/bot${BOT_TOKEN}/getUpdates`, { method: 'POST' })
  await expect.poll(phone.status).toMatchObject({ problem: expect.stringContaining('Another program uses this bot') })

  const holders = () =>
    readdirSync(sandbox.musterHome, { withFileTypes: true })
      .filter((file) => file.isFile() && readFileSync(join(sandbox.musterHome, file.name)).includes(BOT_TOKEN))
      .map(({ name }) => name)
  expect(holders()).toEqual(['secrets.json'])
  await sandbox.json('phone', 'off')
  expect([holders(), await phone.status()]).toMatchObject([[], { state: 'off', bot: null }])

  const expired = await phone.newCode()
  setClock(sandbox, 11 / 60)
  phone.write(expired)
  await expect.poll(phone.status).toMatchObject({ state: 'off', problem: expect.stringContaining('code expired') })
})

test("Claude Code's dialogs are answered from the phone, each only by its own button", async ({ sandbox }) => {
  await addShop(sandbox)
  const steps = [bash('touch "<b>a&_*"'), write('long', '😀'.repeat(1900)), ask('Which colour?', ['Red', 'Blue'])]
  const { worktree } = await spawnOne(sandbox, '--prompt', script(...steps))
  const phone = await withTelegram(sandbox)
  await phone.pair()
  const first = await phone.message('touch "<b>a&_*"')
  phone.press(first, 'Deny', STRANGER)
  phone.deliver(phone.write('allow', { replyTo: first.id }))
  phone.write('/peek shop-1')
  await phone.message(/^shop-1\n.*Do you want/s)
  await expect.poll(phone.isAllConfirmed).toBe(true)
  await crash(sandbox, 'core')
  phone.press(first, 'Allow')

  const long = await phone.message('Not all of it can be shown')
  expect(long.buttons.map(({ text }) => text)).toEqual(['Deny'])
  phone.press(first, 'Allow')
  await expect.poll(() => phone.alerts).toEqual(['Allowed', expect.stringContaining('out of date')])
  expect(readdirSync(worktree).sort()).toEqual(['.git', '<b>a&_*', 'README.md'])

  await sandbox.json('answer', 'shop-1', 'allow', '--dialog', (await statusOf(sandbox)).dialog ?? '')
  phone.press(await phone.message(/Asks\nWhich colour/), 'Blue')
  await expect.poll(() => promptsReceived(sandbox).slice(1)).toEqual(['allow'])
  expect(await phone.message(/^✓ Allowed/)).toMatchObject({ id: first.id, buttons: [] })
  expect(await phone.message(/^✓ Dealt with.*Write/s)).toMatchObject({ id: long.id, buttons: [] })
  expect(phone.messages.filter(({ text }) => text.includes('Needs permission'))).toHaveLength(2)
  expect(phone.messages.filter(({ text }) => text.includes('shop-1: queued'))).toHaveLength(1)
  expect((await sandbox.muster('log', 'shop-1', '--full')).stdout).toContain('colour?"="Blue"')
})

test('a merge button holds for its commit only, and not if the computer slept since the press', async ({ sandbox }) => {
  setClock(sandbox, 0)
  const { agentWithPull, push, prs } = await shopOnGitHub(sandbox, { flags: ['--no-reactions'] })
  const { agent, pr } = await agentWithPull()
  const phone = await withTelegram(sandbox)
  await phone.pair()
  const ready = async () => {
    pr.check('test', 'success')
    await prs()
    return phone.message(new RegExp(`Ready to merge.*${pr.head.slice(0, 7)}`, 's'))
  }
  const first = await ready()
  push(agent, { unseen: '' })
  phone.press(first, 'Merge')
  await phone.message(/has moved on|out of date/)
  expect(await prs()).toMatchObject([{ state: 'open' }])
  const second = await ready()
  setClock(sandbox, 8)
  phone.press(second, 'Merge')
  await phone.message('Press again')
  expect(await prs()).toMatchObject([{ state: 'open' }])
  phone.press(second, 'Merge')
  await expect.poll(() => phone.alerts.at(-1)).toContain('accepted')
  phone.write('/prs', { ageSeconds: -8 * 3600 })
  await phone.message(/^Merged:.*acme\/shop#1/s)
})

test('agents are started and told from the phone, and long texts come in pages [long]', async ({ sandbox }) => {
  const { model } = sandbox
  await addShop(sandbox)
  const phone = await withTelegram(sandbox)
  await phone.pair()
  phone.write('/spawn nowhere')
  await phone.message(/no project.*nowhere/)
  phone.write(`/spawn shop ${model.on('Fix the\ncart', say('It is fixed.'))}`)
  await phone.message(/^shop-1 · Finished\nIt is fixed/)

  const words = Array.from({ length: 1000 }, (_, index) => `<${index}😀>`)
  phone.write(`/tell shop-1 ${model.on('Explain it', say(words.join(' ')))}`)
  await phone.message('shop-1: delivered')
  const last = await phone.message('<999😀>')
  const pages = phone.messages.map(({ text }) => text.match(/<\d+😀>/g) ?? []).filter(({ length }) => length > 0)
  expect([pages.length, pages.flat()]).toEqual([3, words])
  phone.write('Thank you', { replyTo: last.id })
  await expect.poll(() => promptsReceived(sandbox)).toEqual(['Fix the\ncart', 'Explain it', 'Thank you'])

  await sandbox.json('config', 'set', 'orchestrator.trust', 'true')
  phone.write(model.on('How are things?', say('All is well.')))
  await phone.message(/^orchestrator: (queued|delivered)/)
  await phone.message(/^orchestrator · Finished\nAll is well/)

  await sandbox.json('config', 'set', 'capacity.maxAgents', '1')
  const listed = await sandbox.json('spawn', 'shop', '--here', '--count', '70', '--name', 'x'.repeat(40), '--', 'cat')
  const before = phone.messages.length
  phone.write('/status')
  const named = () => phone.messages.slice(before).flatMap(({ text }) => text.match(/^x+-\d+/gm) ?? [])
  await expect.poll(() => named().sort()).toEqual(listed.map(({ name }) => name).sort())
  expect(phone.messages.slice(before).filter(({ text }) => /^x+-/m.test(text))).toHaveLength(3)
})

test('one button allows the same request for each of its agents on a host [long]', async ({ sandbox }) => {
  const big = await startSshHost(sandbox, 'big')
  onTestFinished(big.dispose)
  await big.add()
  await big.addShop()
  const agents = await sandbox.json('spawn', 'shop@big', '--count', '2', '--prompt', script(bash('touch allowed')))
  await expect.poll(() => sandbox.json('inbox')).toMatchObject([{ agents: [{}, {}] }])
  const phone = await withTelegram(sandbox)
  await phone.pair()
  phone.press(await phone.message('2 agents want'), 'Allow')
  await expect.poll(() => agents.map(({ worktree }) => readdirSync(worktree).includes('allowed'))).toEqual([true, true])
})

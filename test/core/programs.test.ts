// The contract of an adapter: each is run for real, and must do what it claims.
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect } from 'vitest'
import { configSchema } from '../../src/core/config/schema'
import { programFor, programNames } from '../../src/core/programs/registry'
import { test } from '../support/fixtures'
import { addShop, expectOnScreen, promptsReceived, spawnOne, statusOf, tell, waitFor } from '../support/fleet'
import type { Sandbox } from '../support/sandbox'
import { askToRun, bash, hold, mcp, say, script, write } from '../support/scripted-model'
import { openViewer } from '../support/viewer'

// A program without an adapter, which notes its arguments and then each line that it is given.
const SCRIBE = {
  command: 'sh',
  args: ['-c', 'printf "%s\\n" "$@" >>heard; echo listening; exec cat >>heard', 'scribe'],
  promptArgs: ['{prompt}'],
  resumeArgs: ['resumed'],
}
const settings = { programs: { scribe: SCRIBE } }
const config = configSchema.parse(settings)

const AWKWARD = [
  `#*{}$ "double" 'single' \`tick\` $(touch x)`,
  '日本語 한국어 👨‍👩‍👧',
  '!touch x',
  '/clear',
  'exit',
  '?',
  'ends in \\',
  'README.md',
]
const LONG = Array.from({ length: 1500 }, (_, line) => `line ${line} ${'x'.repeat(60)}`).join('\n')

describe.each(programNames(config))('%s', (name) => {
  const program = programFor(config, { program: name, command: null })
  const isPlain = name === 'scribe'
  // These two take many times as long to start.
  const ifSlow = name === 'opencode' || name === 'gemini' ? ' [long]' : ''
  const inWorktree = (sandbox: Sandbox, file: string) => join(sandbox.musterHome, 'worktrees/shop-1', file)
  const heard = (sandbox: Sandbox) =>
    isPlain ? readFileSync(inWorktree(sandbox, 'heard'), 'utf8').trim().split('\n') : promptsReceived(sandbox)

  async function start(sandbox: Sandbox, ...args: string[]) {
    sandbox.configure(settings)
    await addShop(sandbox)
    await spawnOne(sandbox, '--program', name, ...args)
    if (isPlain) await expectOnScreen(sandbox, 'listening')
  }

  test(`prompts arrive once, whole and as words, with a receipt that is true${ifSlow}`, async ({ sandbox }) => {
    await start(sandbox, '--prompt', '!touch x')
    // Gemini CLI adds the file that a mention matches, and a plain command hears one line at a time.
    const texts = [...AWKWARD, ...(name === 'gemini' ? [] : ['read @READ']), ...(isPlain ? [] : [LONG])]
    for (const text of texts) {
      if (program.reportsState) await waitFor(sandbox, 'idle')
      const { stdout } = await sandbox.musterWith({ input: text }, 'tell', 'shop-1', '-', '--wait', '--json')
      expect(JSON.parse(stdout), text.slice(0, 40)).toMatchObject(
        program.confirmsPrompts ? { delivery: 'delivered', reply: 'Done.' } : { delivery: 'unconfirmed' },
      )
    }
    await expect.poll(() => heard(sandbox)).toEqual(['!touch x', ...texts])
    expect(existsSync(inWorktree(sandbox, 'x'))).toBe(false)
  })

  test('a draft is not joined, and a resume goes on where it was [long]', async ({ sandbox }) => {
    await start(sandbox)
    if (program.reportsState) await waitFor(sandbox, 'idle')
    const viewer = await openViewer(sandbox, 'shop-1')
    await viewer.type('half a thought')
    expect(await tell(sandbox, 'scripted')).toMatchObject({ delivery: 'queued' })
    await expect.poll(async () => (await statusOf(sandbox)).attention).toMatchObject([{ reason: 'unsent' }])
    await viewer.type('\r')
    await expect.poll(() => heard(sandbox)).toEqual(['half a thought', 'scripted'])
    if (program.reportsState) await waitFor(sandbox, 'idle')
    await sandbox.muster('stop')
    const woken = await sandbox.muster('tell', 'shop-1', 'again', '--wait')
    expect(woken.status, woken.stderr).toBe(0)
    await expect.poll(() => heard(sandbox).slice(2)).toEqual(isPlain ? ['resumed', 'again'] : ['again'])
  })

  test.runIf(program.reportsState)(
    'stray output over its input box is no draft, and hides none [long]',
    async ({ sandbox }) => {
      await start(sandbox, '--prompt', 'first')
      const { pid } = await waitFor(sandbox, 'idle')
      const viewer = await openViewer(sandbox, 'shop-1')
      const warn = () => writeFileSync(`/proc/${pid}/fd/2`, `${'stray text '.repeat(20)}\n`)
      warn()
      expect(await tell(sandbox, 'second', '--wait', '--timeout', '45')).toMatchObject({ reply: 'Done.' })
      await viewer.type('half a thought')
      await expect.poll(viewer.text).toContain('half a thought')
      warn()
      await expect.poll(viewer.text).toContain('stray')
      expect(await tell(sandbox, 'last')).toMatchObject({ delivery: 'queued' })
      await expect.poll(viewer.text).not.toContain('stray')
      await viewer.type('\r')
      await expect.poll(() => heard(sandbox)).toEqual(['first', 'second', 'half a thought', 'last'])
    },
  )

  test.runIf(program.reportsState)(
    `its state, records and tokens are true${name === 'opencode' ? ifSlow : ''}`,
    async ({ sandbox }) => {
      await start(sandbox, '--prompt', sandbox.model.on('Add up', hold(), say('It adds up.')))
      await sandbox.model.held()
      expect(await waitFor(sandbox, 'working')).toMatchObject({ attention: [] })
      sandbox.model.release()
      expect(await waitFor(sandbox, 'idle')).toMatchObject({
        attention: [{ reason: 'finished', detail: 'It adds up.' }],
        lastMessage: 'It adds up.',
        summary: expect.stringMatching(/Add up|Scripted conversation/),
        conversationId: expect.any(String),
        tokens: { input: 100, output: 20, cacheRead: 1000 },
      })
      const { stdout, stderr } = await sandbox.muster('log', 'shop-1')
      expect(stdout + stderr).toMatch(program.readLog ? /❯ Add up\n● It adds up\./ : /keeps no transcript/)
    },
  )

  test.runIf(program.reportsState)(
    `a permission holds prompts back until the user answers${ifSlow}`,
    async ({ sandbox }) => {
      const steps = script(askToRun('touch allowed'), askToRun('touch denied'))
      await start(sandbox, '--prompt', steps)
      const asks = (command: string) => [{ reason: 'permission', detail: expect.stringContaining(command) }]
      expect((await waitFor(sandbox, 'blocked')).attention).toMatchObject(asks('touch allowed'))
      await sandbox.json('answer', 'shop-1', 'allow')
      await expect.poll(async () => (await statusOf(sandbox)).attention).toMatchObject(asks('touch denied'))
      // Not sooner, since it could rightly interrupt the turn between the two dialogs.
      expect(await tell(sandbox, '1', '--interrupt')).toMatchObject({ delivery: 'queued', detail: 'it is blocked' })
      await sandbox.json('answer', 'shop-1', 'deny')
      await waitFor(sandbox, 'idle')
      expect(heard(sandbox)).toEqual([steps, '1'])
      expect(['allowed', 'denied'].filter((file) => existsSync(inWorktree(sandbox, file)))).toEqual(['allowed'])
    },
  )

  test.runIf(program.reportsState)(`acceptEdits lets it edit, and no more${ifSlow}`, async ({ sandbox }) => {
    await start(sandbox, '--permission-mode', 'acceptEdits', '--prompt', script(write('b', 'x'), askToRun('node -e 1')))
    expect((await waitFor(sandbox, 'blocked,idle')).attention).toMatchObject([
      { reason: 'permission', detail: expect.stringContaining('node -e 1') },
    ])
    expect(existsSync(inWorktree(sandbox, 'b'))).toBe(true)
  })

  test.runIf(program.input.interrupt)(`--interrupt ends a turn${ifSlow}`, async ({ sandbox }) => {
    await start(sandbox, '--prompt', sandbox.model.on('Ramble', hold()))
    await sandbox.model.held()
    const stop = sandbox.model.on('Stop that', say('Stopped'))
    expect(await tell(sandbox, stop, '--interrupt', '--wait', '--timeout', '30')).toMatchObject({ reply: 'Stopped' })
    expect(heard(sandbox)).toEqual(['Ramble', 'Stop that'])
  })

  test.runIf(program.hasTools)(`Muster's harmless tools need no permission${ifSlow}`, async ({ sandbox }) => {
    await start(sandbox, '--prompt', script(mcp('muster', 'notify', { text: 'Come and see' })))
    const { attention } = await waitFor(sandbox, 'idle,blocked')
    expect(attention[0]).toMatchObject({ reason: 'message', detail: 'Come and see' })
  })

  test(`as a planner it changes nothing, or is refused${ifSlow}`, async ({ sandbox }) => {
    sandbox.configure(settings)
    const repo = await addShop(sandbox)
    const question = script(write('plan.md', 'x'), bash('touch a'), askToRun('touch b'), say('Split it.'))
    const { stdout, stderr } = await sandbox.muster('plan', 'shop', question, '--program', name, '--timeout', '45')
    expect(stdout + stderr).toContain(program.canBeReadOnly ? 'Split it.' : `cannot keep ${name} from changing files`)
    expect(sandbox.git(repo, 'status', '--short')).toBe('')
  })

  test.runIf(program.login)('its login check fails where nobody is logged in', async ({ sandbox }) => {
    const env = { HOME: sandbox.folder('nobody'), ANTHROPIC_AUTH_TOKEN: '' }
    const { status, stdout, stderr } = await sandbox.run(name, program.login?.check ?? [], { env })
    expect(status).toBe(1)
    expect(stdout + stderr).toMatch(/Not logged in|"loggedIn": false/)
  })
})

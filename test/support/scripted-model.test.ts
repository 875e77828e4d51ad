import { Terminal } from '@xterm/headless'
import { spawn } from 'node-pty'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test as base } from './fixtures'
import { writeFiles } from './sandbox'
import { ask, bash, fail, hold, mcp, say, script, stream, subagent, title, write } from './scripted-model'

const STATUS = 7501
const SESSION = '0b6f3c1e-7a52-4c0d-9d55-3f1f6f0a8e21'

interface Claude {
  repo: string
  screen: () => string
  state: () => string | undefined
  title: () => string
  type: (keys: string) => void
  submit: (prompt: string) => void
}

/** The real Claude Code in a bare terminal, with no Muster between it and the model. */
const test = base.extend<{ claude: Claude }>({
  claude: async ({ sandbox }, use) => {
    const repo = sandbox.repo()
    const settings = { hasCompletedOnboarding: true, projects: { [repo]: { hasTrustDialogAccepted: true } } }
    writeFiles(sandbox.home, { '.claude.json': JSON.stringify(settings) })
    const size = { cols: 160, rows: 60 }
    const args = ['--permission-mode', 'acceptEdits', '--session-id', SESSION]
    const pty = spawn(join(sandbox.bin, 'claude'), args, { ...size, cwd: repo, env: sandbox.env })
    const exited = new Promise((resolve) => pty.onExit(resolve))
    const terminal = new Terminal({ ...size, allowProposedApi: true })
    let state: string | undefined
    let windowTitle = ''
    terminal.parser.registerOscHandler(STATUS, (report) => {
      if (report === '?') pty.write(`\x1b]${STATUS};?\x07`)
      else if (!report.includes('id=')) state = /state=(\w+)/.exec(report)?.[1]
      return true
    })
    terminal.onTitleChange((text) => (windowTitle = text))
    terminal.onData((data) => pty.write(data))
    pty.onData((data) => terminal.write(data))
    const line = (row: number) => terminal.buffer.active.getLine(row)?.translateToString(true)
    await expect.poll(() => state).toBe('idle')
    await use({
      repo,
      screen: () => Array.from({ length: size.rows }, (_, row) => line(row)).join('\n'),
      state: () => state,
      title: () => windowTitle,
      type: (keys) => pty.write(keys),
      submit: (prompt) => {
        state = undefined
        pty.write(`\x1b[200~${prompt}\x1b[201~\r`)
      },
    })
    pty.kill()
    await exited
  },
})

test('takes the steps of a script in order, and names the conversation', async ({ claude }) => {
  claude.submit(
    script(title('Copy a file'), say('First'), write('a.txt', 'hello'), bash('cp a.txt b.txt'), say('Last')),
  )
  await expect.poll(claude.state).toBe('done')
  expect(readFileSync(join(claude.repo, 'b.txt'), 'utf8')).toBe('hello')
  await expect.poll(claude.screen).toMatch(/● First.*● Last/s)
  await expect.poll(claude.title).toBe('Copy a file')
})

test('holds a reply until it is released', async ({ claude, sandbox: { model } }) => {
  claude.submit(model.on('Count to four', stream('one two', 10), hold(), say('three four')))
  await model.held()
  await expect.poll(claude.screen).toContain('one two')
  expect(claude.screen()).not.toContain('three four')
  model.release()
  await expect.poll(claude.screen).toContain('three four')
})

test('asks a question', async ({ claude, sandbox: { model } }) => {
  claude.submit(model.on('Paint it', ask('Which colour?', ['Red', 'Blue'])))
  await expect.poll(claude.screen).toMatch(/Which colour\?.*Red.*Blue/s)
  expect(claude.state()).toBe('blocked')
})

test('gives a subagent its own script, and records only the prompt of the user', async ({ claude, sandbox }) => {
  const prompt = script(subagent('Write a note', write('note.txt', 'from below')), say('Delegated'))
  claude.submit(prompt)
  await expect.poll(claude.state).toBe('done')
  expect(existsSync(join(claude.repo, 'note.txt'))).toBe(true)
  expect(sandbox.model.prompts).toEqual([{ sessionId: SESSION, text: prompt }])
})

test('calls a tool by its MCP name', async ({ claude, sandbox: { model } }) => {
  claude.submit(model.on('Ping it', mcp('absent', 'ping')))
  await expect.poll(claude.screen).toContain('mcp__absent__ping')
})

test('records each prompt once through an error, a repeat and a compaction', async ({ claude, sandbox: { model } }) => {
  claude.submit(model.on('Break', fail(500, 'Out of order')))
  await expect.poll(claude.state).toBe('error')
  await expect.poll(claude.screen).toContain('Out of order')
  for (const prompt of ['Again', 'Again', '/compact', 'Again']) {
    claude.submit(prompt)
    await expect.poll(claude.state).toMatch(/done|idle/)
  }
  expect(model.prompts.map(({ text }) => text)).toEqual(['Break', 'Again', 'Again', 'Again'])
})

test('follows a prompt that joins a running turn', async ({ claude, sandbox: { model } }) => {
  claude.submit(model.on('Start', hold(), bash('ls')))
  await model.held()
  claude.submit(model.on('One more thing', say('Noted')))
  await expect.poll(claude.screen).toContain('One more thing')
  model.release()
  await expect.poll(claude.state).toBe('done')
  expect(model.prompts.map(({ text }) => text)).toEqual(['Start', 'One more thing'])
  await expect.poll(claude.screen).toContain('Noted')
})

test('goes on after Esc', async ({ claude, sandbox: { model } }) => {
  claude.submit(model.on('Ramble', stream('on and on\n\n'.repeat(500), 20)))
  await expect.poll(claude.screen).toContain('on and on')
  claude.type('\x1b')
  await expect.poll(claude.state).toBe('idle')
  claude.submit(model.on('Be brief', say('Very well')))
  await expect.poll(claude.screen).toContain('Very well')
  expect(model.prompts.map(({ text }) => text)).toEqual(['Ramble', 'Be brief'])
})

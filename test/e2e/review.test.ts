import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { launchApp, type App } from '../support/app'
import { expectAccessible } from '../support/axe'
import { desktopTest as test } from '../support/fixtures'
import { addShop, promptsReceived, spawnScript } from '../support/fleet'
import { writeFiles } from '../support/sandbox'
import { appWithClaude, enter } from './agents'
import { click } from './page'

const code = (count: number, name = 'item') =>
  Array.from({ length: count }, (_, line) => `const ${name}${line + 1} = ${line + 1}\n`).join('')

const header = ({ page }: App, path: string) => page.locator(`[data-file="${path}"]`)
const shows = ({ page }: App, text: string) => page.locator('.view').getByText(text).first().waitFor()
const inTree = ({ page }: App, name: string) => page.getByRole('option', { name, exact: true }).waitFor()

async function press({ page }: App, ...keys: string[]) {
  for (const key of keys) await page.keyboard.press(key)
}

async function openReview(app: App) {
  await press(app, 'Control+Shift+D')
  await app.page.locator('.review-code:focus [data-file]').first().waitFor()
}

async function write(app: App, text: string) {
  await app.page.locator('.review-comment textarea:focus').waitFor()
  await app.page.keyboard.type(text)
}

test('comments are written by key and mouse, follow their code, outlive the page and go as one prompt', async ({
  sandbox,
}) => {
  const { app, agent } = await appWithClaude(sandbox, 'idle')
  writeFiles(agent.worktree, { 'src/cart.ts': code(3), 'logo.png': '\0png', 'README.md': '# <b>store</b>\n' })
  await openReview(app)
  await press(app, 'ArrowDown', 'ArrowDown', 'Shift+ArrowDown', 'c')
  await write(app, 'Join these')
  await press(app, 'Control+Enter', 'j', 'j', 'c')
  await write(app, 'Use SVG')
  await press(app, 'Escape')
  await app.page.locator('[data-line]', { hasText: '# shop' }).hover()
  await click(app, 'Comment')
  await write(app, 'Keep the name')
  await shows(app, '# <b>store</b>')
  await app.page.locator('[data-line] [style*="token-keyword"]').first().waitFor()
  await expectAccessible(app.page)

  await app.page.reload()
  await enter(app, 'shop-1', '❯')
  writeFiles(agent.worktree, { 'src/cart.ts': `// Cart\n${code(3)}` })
  await openReview(app)
  expect(await app.page.getByRole('textbox', { name: 'Comment on lines 3-4' }).inputValue()).toBe('Join these')
  await press(app, 'Control+Enter')
  const prompt = [
    'I have reviewed your changes. Please address these comments.',
    '1. src/cart.ts, lines 3-4\n```diff\n+const item2 = 2\n+const item3 = 3\n```\nJoin these',
    '2. logo.png, whole file\nUse SVG',
    '3. README.md, removed line 1\n```diff\n-# shop\n```\nKeep the name',
  ]
  await expect.poll(() => promptsReceived(sandbox)).toEqual([expect.stringContaining(prompt.join('\n\n'))])
  await expect.poll(() => app.page.locator('.review-comment').count()).toBe(0)
})

test('new edits wait where the user reads, undo a viewed mark, and show since the last look [long]', async ({
  sandbox,
}) => {
  const log = join(sandbox.root, 'opened')
  writeFileSync(join(sandbox.bin, 'code'), `#!/bin/sh\necho "$3" > ${log}\n`, { mode: 0o755 })
  await addShop(sandbox)
  const { worktree } = await spawnScript(sandbox, 'echo ready')
  await spawnScript(sandbox)
  writeFiles(worktree, { 'a.ts': code(2), 'b.ts': code(200, 'long') })
  const app = await launchApp(sandbox)
  await enter(app, 'shop-1')
  await openReview(app)
  await press(app, 'v')
  await inTree(app, 'a.ts, added, viewed')
  const line = app.page.locator('[data-line]', { hasText: 'const long5 = 5' })
  const top = async () => (await line.boundingBox())?.y
  await expect
    .poll(async () => (await header(app, 'b.ts').boundingBox())?.y)
    .toBe((await app.page.locator('.review-code').boundingBox())?.y)
  const before = await top()

  writeFiles(worktree, { 'b.ts': `// Added above\n${code(200, 'long')}`, 'a.ts': code(30) })
  await inTree(app, 'a.ts, added')
  await shows(app, 'Show new edits')
  await expect.poll(top).toBe(before)
  await press(app, 'u')
  await shows(app, '+231')

  await press(app, 'ArrowDown', 'ArrowDown', 'e')
  await expect.poll(() => existsSync(log) && readFileSync(log, 'utf8')).toMatch(/\/b\.ts:\d+\n$/)
  await expect.poll(async () => (await sandbox.muster('diff', 'shop-1', '--since-look')).stdout).toBe('')
  await press(app, 'n')
  await shows(app, 'No changes against main')
  await expectAccessible(app.page)
  writeFiles(worktree, { 'c.ts': code(1) })
  await press(app, 'n')
  await shows(app, '3 files against main')
  await press(app, 'l')
  await shows(app, '1 file since your last look')
  await press(app, 'Escape')
  await expect.poll(app.focused).toBe('shop-1')
})

test("the dev server opens on the agent's own port", async ({ sandbox }) => {
  const log = join(sandbox.root, 'opened')
  writeFileSync(join(sandbox.bin, 'xdg-open'), `#!/bin/sh\necho "$1" > ${log}\n`, { mode: 0o755 })
  await addShop(sandbox)
  const serve = `node -e 'net.createServer().listen(process.env.PORT, "127.0.0.1", () => console.log("serving"))'`
  const { ports } = await spawnScript(sandbox, serve)
  const app = await launchApp(sandbox)
  await enter(app, 'shop-1', 'serving')
  await press(app, 'Control+Shift+D')
  await app.page.getByRole('button', { name: 'Open its dev server' }).click()
  await expect.poll(() => existsSync(log) && readFileSync(log, 'utf8')).toBe(`http://localhost:${ports.first}/\n`)
})

test('of 20,000 lines and 2,000 files, only what is near the screen is drawn [long]', async ({ sandbox }) => {
  await addShop(sandbox)
  const { worktree } = await spawnScript(sandbox, 'echo ready')
  const many = Array.from({ length: 2000 }, (_, file) => [`z${1000 + file}.txt`, `file ${file}\n`] as const)
  writeFiles(worktree, { 'big.ts': code(20_000), ...Object.fromEntries(many) })
  const app = await launchApp(sandbox)
  await enter(app, 'shop-1')
  await openReview(app)
  await shows(app, 'const item1 = 1')
  await press(app, 's', 'j')
  await shows(app, 'file 0')
  await app.page.getByRole('listbox', { name: 'Changed files' }).evaluate((tree) => tree.scrollTo(0, tree.scrollHeight))
  await app.page.getByRole('option', { name: 'z2999.txt' }).click()
  await shows(app, 'file 1999')
  expect(await app.page.locator('[data-line], [role="option"]').count()).toBeLessThan(500)
})

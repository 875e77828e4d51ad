import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { launchApp, type App } from '../support/app'
import { addShop, spawnOne, spawnScript, waitFor } from '../support/fleet'
import type { Sandbox } from '../support/sandbox'

/** An agent that prints `output` (a printf format), and then writes down every byte that it is sent. */
export async function spawnRecorder(sandbox: Sandbox, output = '') {
  const { name, worktree } = await spawnScript(sandbox, `stty raw -echo; : >got; printf '${output}ready'; cat >>got`)
  const received = () => readFileSync(join(worktree, 'got'), 'utf8')
  return { name, worktree, received }
}

/** Selects the agent, and waits until its pane shows this text and has the keyboard. */
export async function enter(app: App, name: string, text = 'ready') {
  await app.row(name).click()
  await expect.poll(() => app.screen(name)).toContain(text)
  await expect.poll(app.focused).toBe(name)
}

export function stateOf(app: App, name: string) {
  return app.row(name).locator('[data-state]').getAttribute('data-state')
}

/** Runs `muster notify` as that agent would. */
export async function notify(sandbox: Sandbox, agent: string, text: string) {
  expect(await sandbox.musterWith({ env: { MUSTER_AGENT: agent } }, 'notify', text)).toMatchObject({ status: 0 })
}

/** The app on a real Claude Code agent, with the keyboard in its terminal. */
export async function appWithClaude(sandbox: Sandbox, state: string, ...flags: string[]) {
  const repo = await addShop(sandbox)
  const agent = await spawnOne(sandbox, ...flags)
  const app = await launchApp(sandbox)
  await waitFor(sandbox, state)
  await enter(app, 'shop-1', '❯')
  return { app, agent, repo }
}

export function dialogText({ page }: App) {
  return page.getByRole('dialog').innerText()
}

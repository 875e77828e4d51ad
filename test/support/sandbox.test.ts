import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from './fixtures'

test('even a login shell finds only the claude of the sandbox', async ({ sandbox }) => {
  const lookUp = () => sandbox.run('bash', ['-ilc', 'type -ap claude; echo "$PATH"'])
  const claude = join(sandbox.bin, 'claude')
  expect((await lookUp()).stdout).toBe(`${claude}\n${sandbox.env.PATH}\n`)
  rmSync(claude)
  expect((await lookUp()).stdout).toBe(`${sandbox.env.PATH}\n`)
  expect(sandbox.env.PATH?.split(':').filter((folder) => !folder.startsWith(sandbox.root))).toEqual([])
})

test('a repository with a remote has pushed its commit', ({ sandbox }) => {
  const repo = sandbox.repo('shop', { remote: true })
  expect(sandbox.git(`${repo}.git`, 'rev-parse', 'main')).toBe(sandbox.git(repo, 'rev-parse', 'origin/HEAD'))
})

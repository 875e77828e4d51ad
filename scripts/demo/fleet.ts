import { writeFiles, type Sandbox } from '../../test/support/sandbox'
import { say } from '../../test/support/script'
import { DEMO_AGENTS } from './agents'
import { SHOP_FILES } from './shop'

export async function addDemoProject(sandbox: Sandbox): Promise<void> {
  sandbox.configure({ label: 'Demo' })
  writeFiles(sandbox.home, { '.claude/settings.json': JSON.stringify({ theme: 'auto' }) })
  // Every prompt contains the empty text, and a later script wins over it.
  sandbox.model.on('', say('This is a demo: Claude Code is real, but its model only knows the six opening prompts.'))
  const repo = sandbox.repo('shop', { files: SHOP_FILES, remote: true })
  await sandbox.json('project', 'add', repo, '--trust', '--permission-mode', 'acceptEdits')
}

export async function spawnDemoAgents(sandbox: Sandbox): Promise<void> {
  for (const { prompt, steps } of DEMO_AGENTS) {
    await sandbox.json('spawn', 'shop', '--prompt', sandbox.model.on(prompt, ...steps))
  }
}

import { writeFiles, type Sandbox } from '../../test/support/sandbox'
import { say } from '../../test/support/script'
import { CHECK_FIX, DEMO_AGENTS } from './agents'
import { REPOSITORY, startServices } from './services'
import { SHOP_FILES } from './shop'

// So that the demo shows costs.
const PRICED_MODEL = 'claude-opus-4-6'

export async function addDemoProject(sandbox: Sandbox, signal: AbortSignal): Promise<void> {
  sandbox.configure({ label: 'Demo', github: { pollEvery: 3 } })
  writeFiles(sandbox.home, { '.claude/settings.json': JSON.stringify({ theme: 'auto' }) })
  // Every prompt contains the empty text, and a later script wins over it.
  sandbox.model.on('', say('This is a demo: Claude Code is real, but its model only knows the opening prompts.'))
  const repo = sandbox.repo('shop', { files: SHOP_FILES, remote: true })
  await startServices(sandbox, repo, signal)
  await sandbox.json(
    'project',
    'add',
    repo,
    '--github',
    REPOSITORY,
    '--linear-team',
    'SHOP',
    '--trust',
    '--permission-mode',
    'acceptEdits',
  )
}

/** Past the last of the scripts, those that name no branch are used again. */
export async function spawnDemoAgents(sandbox: Sandbox, from = 0, to = DEMO_AGENTS.length): Promise<void> {
  sandbox.model.on(CHECK_FIX.prompt, ...CHECK_FIX.steps)
  const again = DEMO_AGENTS.filter(({ branch }) => !branch)
  for (const { prompt, branch, steps } of [...DEMO_AGENTS, ...again, ...again, ...again].slice(from, to)) {
    await sandbox.json(
      'spawn',
      'shop',
      '--model',
      PRICED_MODEL,
      ...(branch ? ['--branch', branch] : []),
      '--prompt',
      sandbox.model.on(prompt, ...steps),
    )
  }
}

import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { bash, say, script, stream } from '../test/support/scripted-model'
import { openViewer } from '../test/support/viewer'
import type { Workbench } from './workbench'

const WORDS = 'The totals were rounded twice, so I changed `cart.js` and **kept** the old tests.\n\n'

/** A few seconds of work: a streamed reply, a command with its output, and a summary. */
export const TURN = [stream(WORDS.repeat(6), 30), bash('ls src/part-1'), stream(WORDS.repeat(3), 30), say('Done.')]

/** Records what the real Claude Code prints in one turn. Stand-ins that start after this play it for each prompt. */
export async function recordTurn(workbench: Workbench): Promise<void> {
  const { sandbox } = workbench
  workbench.useProgram('claude')
  const agents = await sandbox.json('spawn', 'shop', '--name', 'original')
  await workbench.untilIdle(agents)
  const pieces: { at: number; data: string }[] = []
  const viewer = await openViewer(sandbox, 'original', (frame) => {
    if (frame.kind === 'data') pieces.push({ at: Date.now(), data: frame.data })
  })
  await sandbox.json('tell', 'original', script(...TURN))
  await workbench.untilIdle(agents)
  await viewer.host.unwatch('original')
  if (!viewer.text().includes('rounded twice')) throw new Error('The recording lacks the reply.')
  const text = pieces.map(({ at, data }, index) => `${(at - (pieces[index - 1]?.at ?? at)) / 1000}\0${data}\0`).join('')
  sandbox.env.RECORDING = join(sandbox.root, 'recording')
  // The stand-in gives its own reports.
  // oxlint-disable-next-line no-control-regex
  writeFileSync(sandbox.env.RECORDING, text.replaceAll(/\x1b\]7501;[^\x07\x1b]*(\x07|\x1b\\)/g, ''))
  await sandbox.json('kill', 'original')
  workbench.useProgram('stand-in')
  console.error(`A turn prints ${text.length} characters in ${pieces.length} pieces.`)
}

import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { outputOf } from '../../test/support/sandbox'
import { interleave, type Row } from '../measure'
import { onWorkbench } from '../workbench'

const MEGABYTES = 20
const LINE = '\x1b[32m✓\x1b[m src/checkout/payments.test.ts > charges the card once, however often it is retried\n'

// It waits for the spawn to settle, and its clock stops when the terminal answers a query that follows the last byte.
const PRINTER = `stty -echo; sleep 1
start=$EPOCHREALTIME
cat "$1/output"; printf '\\e[6n'; read -rd R
echo "$start $EPOCHREALTIME" > "$1/times"`

export const throughput: Row = () =>
  onWorkbench(async (workbench) => {
    const { sandbox } = workbench
    const output = LINE.repeat(Math.ceil((MEGABYTES * 1e6) / Buffer.byteLength(LINE)))
    const folder = sandbox.folder('printer', { output, 'print.sh': PRINTER })
    outputOf(await sandbox.run('mkfifo', [join(folder, 'times')]))
    const command = ['bash', join(folder, 'print.sh'), folder]
    const timePrinter = async (spawn: Promise<unknown>): Promise<number> => {
      await spawn
      const [start = NaN, end = NaN] = (await readFile(join(folder, 'times'), 'utf8')).split(' ').map(Number)
      return (end - start) * 1000
    }
    const figures = await interleave(7, {
      muster: () => timePrinter(sandbox.json('spawn', 'shop', '--', ...command)),
      reference: () => timePrinter(workbench.baseline('spawn', '1', ...command)),
    })
    const work = `${MEGABYTES} MB through one terminal`
    return [{ work, program: '`cat`', against: 'baseline', target: 0.65, ...figures }]
  })

import { expect, test } from 'vitest'
import { startPty } from '../../src/pty-host/pty'

test('all output comes before the exit, though the host is too busy to read it in time', async () => {
  let output = ''
  const launch = { file: '/bin/sh', args: ['-c', 'printf "%12000s" end'], cwd: '/', env: {} }
  const pty = startPty(launch, { cols: 80, rows: 24 }, (data) => {
    output += data
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 250)
  })
  await new Promise((resolve) => pty.onExit(resolve))
  expect(output).toBe('end'.padStart(12_000))
})

import { mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { connectOrStart } from '../../src/shared/node/connect-or-start'
import { listen } from '../../src/shared/node/rpc'

function place() {
  const folder = mkdtempSync(join(tmpdir(), 'muster-'))
  const path = join(folder, 'core.sock')
  let server: ReturnType<typeof listen> | undefined
  onTestFinished(async () => {
    ;(await server)?.close()
    rmSync(folder, { recursive: true })
  })
  return { folder, path, start: vi.fn(() => void (server ??= listen(path, (socket) => socket.end()))) }
}

test('of fifty callers at once, one starts the process', async () => {
  const { folder, path, start } = place()
  await Promise.all(Array.from({ length: 50 }, () => connectOrStart(path, start)))
  expect(start).toHaveBeenCalledOnce()
  await expect.poll(() => readdirSync(folder)).toEqual(['core.sock'])
})

test('when a start comes to nothing, another caller has its turn', async () => {
  const { path, start } = place()
  const inVain = vi.fn()
  const first = connectOrStart(path, inVain)
  await expect.poll(() => inVain).toHaveBeenCalled()
  await Promise.all([first, connectOrStart(path, start)])
  expect(start).toHaveBeenCalledOnce()
})

import type { Terminal } from '@xterm/xterm'
import { expect, test, vi } from 'vitest'
import { drawOnGpu } from '../../src/renderer/terminals/gpu'

// The test desktop has no WebGL. These are the contexts that are alive, each with what its loss sets off.
const contexts = vi.hoisted(() => new Map<object, () => void>())
vi.mock('@xterm/addon-webgl', () => ({
  WebglAddon: class {
    onContextLoss = (listener: () => void) => contexts.set(this, listener)
    dispose = () => contexts.delete(this)
  },
}))

test('terminals never hold more contexts than a page may, and one that is lost is replaced', async () => {
  const terminals = Array.from({ length: 20 }, () => ({ element: { isConnected: true }, loadAddon: vi.fn() }))
  const refit = vi.fn()
  const show = (terminal: object) => drawOnGpu(terminal as Terminal, refit)
  for (const terminal of terminals) await show(terminal)
  expect(contexts.size).toBe(14)

  const [first, second] = terminals
  Object.assign(second?.element ?? {}, { isConnected: false })
  await show(terminals[19] ?? {})
  expect([contexts.size, terminals[19]?.loadAddon.mock.calls.length]).toEqual([14, 1])

  refit.mockClear()
  contexts.values().next().value?.()
  expect([contexts.size, refit.mock.calls.length]).toEqual([13, 1])
  await show(first ?? {})
  expect(first?.loadAddon).toHaveBeenCalledTimes(2)
})

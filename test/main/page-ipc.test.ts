import type { WebContents } from 'electron'
import { expect, test, vi } from 'vitest'
import { servePage } from '../../src/main/page-ipc'
import type { PageMessages, PageRequests } from '../../src/shared/bridge'

type Listener = (event: { senderFrame: object | null }, ...args: unknown[]) => unknown

test("only the page's top frame is served, and only with arguments of the right shape", () => {
  vi.spyOn(console, 'error').mockReturnValue()
  const listeners = new Map<string, Listener>()
  const listen = (name: string, listener: Listener) => listeners.set(name, listener)
  const mainFrame = {}
  const handlers = { call: vi.fn(), input: vi.fn() }
  servePage(
    { mainFrame, ipc: { handle: listen, on: listen } } as unknown as WebContents,
    handlers as unknown as PageRequests & PageMessages,
  )
  const send = (name: string, senderFrame: object | null, ...args: unknown[]) =>
    listeners.get(name)?.({ senderFrame }, ...args)

  // Electron gives null for a frame that has navigated away or gone.
  for (const frame of [{}, null]) {
    expect(() => send('call', frame, 'status', {})).toThrow("did not come from Muster's page")
    send('input', frame, 'shop-1', 'stranger', false)
  }
  expect(() => send('call', mainFrame, 'status', 'no object')).toThrow('invalid_type')
  send('input', mainFrame, 'shop-1', 7, false)
  send('call', mainFrame, 'status', {})
  send('input', mainFrame, 'shop-1', 'mine', false)
  expect(handlers.call.mock.calls).toEqual([['status', {}]])
  expect(handlers.input.mock.calls).toEqual([['shop-1', 'mine', false]])
})

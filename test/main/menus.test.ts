import { expect, test } from 'vitest'
import { appMenu, trayMenu } from '../../src/main/menus'
import { ACTIONS } from '../../src/shared/actions'
import { agent } from './agents'

const nothing = () => {}
const actions = {
  perform: nothing,
  goTo: nothing,
  showWindow: nothing,
  toggleMute: nothing,
  quit: nothing,
  stopEverything: nothing,
  shortcuts: {},
}

test("the tray shows an agent's text as it is, on one line", () => {
  const [heading, row] = trayMenu([agent('shop-1', 'permission', 'make &&\nmake install')], false, actions)
  expect(heading?.label).toBe('1 agent needs you')
  expect(row?.label).toBe('shop-1 · Needs permission: make &&&& make install')
})

test('the tray counts every agent, but lists only as many as fit a screen', () => {
  const waiting = Array.from({ length: 100 }, (_, index) => agent(`shop-${index}`, 'finished'))
  const labels = trayMenu(waiting, false, actions).map(({ label }) => label)
  expect(labels[0]).toBe('100 agents need you')
  expect(labels.slice(15, 17)).toEqual(['shop-14 · Finished', 'and 85 more'])
})

const itemsOf = (mac: boolean, shortcuts = {}) =>
  appMenu(false, { ...actions, shortcuts }, mac).flatMap((item) => (Array.isArray(item.submenu) ? item.submenu : item))

test.for([false, true])('every action is in the menu, and no two share a key (macOS: %s)', (mac) => {
  const items = itemsOf(mac)
  const isListed = ([action, { label }]: [string, { label: string }]) =>
    items.some((item) => item.label === label || item.role === action)
  expect(Object.entries(ACTIONS).filter((entry) => !isListed(entry))).toEqual([])
  const keys = items.flatMap(({ accelerator }) => accelerator ?? [])
  expect([...new Set(keys)]).toEqual(keys)
})

test("off macOS, the menu takes none of the terminal's keys", () => {
  const takes = itemsOf(false).filter(
    ({ role, accelerator }) => role ?? (accelerator && !accelerator.startsWith('Ctrl+Shift+')),
  )
  expect(takes).toEqual([])
})

test('the menu shows rebound keys', () => {
  const items = itemsOf(true, { inbox: 'J', kill: 'none' })
  const keys = [ACTIONS.inbox, ACTIONS.nextAttention, ACTIONS.kill].map(
    (action) => items.find(({ label }) => label === action.label)?.accelerator,
  )
  expect(keys).toEqual(['Cmd+J', undefined, undefined])
})

import { expect, test } from 'vitest'
import { appMenu, contextMenu, trayMenu } from '../../src/main/menus'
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

test('every action is in a menu, and no two share a key', () => {
  const items = [...appMenu(false, actions), ...contextMenu('terminal', actions)]
  const labels = items.flatMap((item) => (Array.isArray(item.submenu) ? item.submenu : item)).map(({ label }) => label)
  expect(Object.values(ACTIONS).filter(({ label }) => !labels.includes(label))).toEqual([])
  const keys = Object.values(ACTIONS).flatMap(({ key }) => key ?? [])
  expect([...new Set(keys)]).toEqual(keys)
})

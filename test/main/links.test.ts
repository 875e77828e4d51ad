import { expect, test } from 'vitest'
import { agentOfLink, desktopEntry } from '../../src/main/links'

test.for([
  ['muster://agent/shop-7', 'shop-7'],
  ['muster://agent/shop-7/', 'shop-7'],
  ['muster://agent/shop-7?tell=yes', null],
  ['muster://agent/shop-7/kill', null],
  ['muster://kill/shop-7', null],
  ['muster://agent/', null],
  ['https://agent/shop-7', null],
] as const)('the link %s opens %s', ([link, agent]) => {
  expect(agentOfLink(link)).toBe(agent)
})

test('the desktop entry keeps an odd path whole', () => {
  expect(desktopEntry(['/bin/electron', '/my $app/100%', '--'], 'icon.png')).toContain(
    String.raw`Exec=/bin/electron "/my \\$app/100%%" -- %u`,
  )
})

import { expect, test } from 'vitest'
import { Keyboard } from '../../src/pty-host/keyboard'
import { Screen } from '../../src/pty-host/screen'

/** Types into an empty input box. `react` plays the program when the paste arrives. */
async function paste(react: (screen: Screen, keyboard: Keyboard) => void, shown = '> ', enterAfterMs = 0) {
  const screen = new Screen({ cols: 20, rows: 4 }, { answer() {}, osc() {} })
  screen.write(shown)
  const written: string[] = []
  const keyboard = new Keyboard(
    (data) => written.push(String(data)),
    () => screen.view(),
  )
  const echo = { awaitsEcho: 'at-visible-cursor' as const, echoes: ['hello'] }
  const typing = keyboard.type({ id: 'id', stamp: 0, text: 'hello', enterAfterMs, ...echo })
  react(screen, keyboard)
  return { outcome: await typing, written }
}

test('the Enter follows the echo and comes before later keys, though the paste made the program report idle', async () => {
  expect(
    await paste((screen, keyboard) => {
      keyboard.noteReport(true)
      keyboard.press('x')
      screen.write('hello')
    }),
  ).toEqual({ outcome: 'typed', written: ['hello', '\r', 'x'] })
})

test('a frame that is half drawn when the Enter is due is not taken for a dialog', async () => {
  const redraws = (screen: Screen) => {
    screen.write('hello')
    setTimeout(() => screen.write('\r\x1b[K'), 30)
    setTimeout(() => screen.write('> hello'), 300)
  }
  expect(await paste(redraws, '> ', 100)).toEqual({ outcome: 'typed', written: ['hello', '\r'] })
})

test('nothing is written to a menu that was drawn after the look', async () => {
  expect(await paste(() => {}, '\x1b[?25l> 1. Yes')).toEqual({ outcome: 'refused', written: [] })
})

test.concurrent.for<[string, string, Parameters<typeof paste>[0]]>([
  ['nothing is echoed', 'no-enter', () => {}],
  ['a dialog stays half drawn', 'no-enter', (screen) => screen.write('\r| Do you trust')],
  ['a menu hides the cursor', 'dropped', (screen) => screen.write('\x1b[?25l\r> 1. Yes')],
  ['a menu leaves the cursor below it', 'dropped', (screen) => screen.write('\r> 1. Yes\r\n')],
  [
    'a dialog is reported',
    'no-enter',
    (screen, keyboard) => {
      screen.write('hello')
      keyboard.noteReport(false)
    },
  ],
])('there is no Enter when %s', async ([, outcome, react]) => {
  expect(await paste(react)).toEqual({ outcome, written: ['hello'] })
})

test("output that leaves the screen as it was is no echo of the user's text", () => {
  const screen = new Screen({ cols: 20, rows: 4 }, { answer() {}, osc() {} })
  const keyboard = new Keyboard(
    () => {},
    () => screen.view(),
  )
  const echoAfter = (output: string) => {
    screen.write(output)
    keyboard.noteOutput()
    return keyboard.echoAt
  }
  screen.write('> ')
  keyboard.press('hi')
  expect([echoAfter('\r> '), echoAfter('hi')]).toEqual([null, expect.any(Number)])
})

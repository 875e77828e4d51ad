import { expect, test } from 'vitest'
import { Keyboard } from '../../src/pty-host/keyboard'
import { Screen } from '../../src/pty-host/screen'

/** Types into an empty input box. `react` plays the program when the paste arrives. */
async function paste(react: (screen: Screen, keyboard: Keyboard) => void) {
  const screen = new Screen({ cols: 20, rows: 4 }, { answer() {}, osc() {} })
  screen.write('> ')
  const written: string[] = []
  const keyboard = new Keyboard(
    (data) => written.push(String(data)),
    () => screen.view(),
  )
  const typing = keyboard.type({ id: 'id', stamp: 0, text: 'hello', enterAfterMs: 0, awaitsEcho: true })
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

test.concurrent.for<[string, Parameters<typeof paste>[0]]>([
  ['the paste is dropped', () => {}],
  ['a menu hides the cursor', (screen) => screen.write('\x1b[?25l\r> 1. Yes')],
  ['a menu leaves the cursor below it', (screen) => screen.write('\r> 1. Yes\r\n')],
  [
    'a dialog is reported',
    (screen, keyboard) => {
      screen.write('hello')
      keyboard.noteReport(false)
    },
  ],
])('there is no Enter when %s', async ([, react]) => {
  expect(await paste(react)).toEqual({ outcome: 'no-enter', written: ['hello'] })
})

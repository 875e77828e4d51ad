import type { Environment } from '../../shared/core-protocol'
import type { Finding } from '../../shared/doctor'
import { hasDisplay, IS_LINUX } from '../../shared/node/platform'
import type { Core } from '../core'
import type { Ran } from '../system/run'
import { advice, fault, fine } from './finding'
import { ask } from './tools'

const NOTIFICATIONS = 'org.freedesktop.Notifications'
const TRAY = 'org.kde.StatusNotifierWatcher'
const INSTEAD = 'The status bar and the inbox show the same agents.'
const NEEDS_BUS = 'Run this on the desktop, with dbus-send installed.'

/** Null when there is no way to ask. */
async function askBus(env: Environment, service: string, method: string, ...args: string[]): Promise<Ran | null> {
  const call = [`--dest=${service}`, `/${service.replaceAll('.', '/')}`, `${service}.${method}`, ...args]
  return env.DBUS_SESSION_BUS_ADDRESS ? ask('dbus-send', ['--session', '--print-reply', ...call], env) : null
}

async function checkNotifications(hasWindow: boolean, env: Environment): Promise<Finding> {
  const check = 'notifications'
  const answer = await askBus(env, NOTIFICATIONS, 'GetCapabilities')
  if (!answer) return advice(check, 'They could not be checked.', NEEDS_BUS)
  if (answer.exit !== 0)
    return (hasWindow ? fault : advice)(
      check,
      'The desktop has no notification service.',
      'Install and start one, such as dunst or mako.',
    )
  return answer.stdout.includes('"actions"')
    ? fine(check, 'The desktop shows them, and passes on a click')
    : advice(check, 'The desktop shows them, but does not pass on a click.', INSTEAD)
}

async function checkFocus(env: Environment): Promise<Finding> {
  const check = 'focus'
  if (env.WAYLAND_DISPLAY)
    return advice(
      check,
      'Wayland may not let the window come forward after a click.',
      'The right agent is selected all the same. Switch to the window by hand.',
    )
  const hints = await ask('xprop', ['-root', '_NET_SUPPORTED'], env)
  if (hints?.exit !== 0)
    return advice(check, 'It could not be checked.', 'Run this on the desktop, with xprop installed.')
  return hints.stdout.includes('_NET_ACTIVE_WINDOW')
    ? fine(check, 'The window manager lets the window come forward')
    : advice(check, 'No window manager here lets the window come forward.', 'Switch to the window by hand.')
}

async function checkTray(env: Environment): Promise<Finding> {
  const answer = await askBus(env, 'org.freedesktop.DBus', 'NameHasOwner', `string:${TRAY}`)
  if (!answer) return advice('tray', 'It could not be checked.', NEEDS_BUS)
  if (answer.stdout.includes('boolean true')) return fine('tray', 'The desktop has one')
  const remedy = /gnome/i.test(env.XDG_CURRENT_DESKTOP ?? '') ? 'Enable the AppIndicator extension of GNOME.' : INSTEAD
  return advice('tray', 'No tray service was found, though an older X11 tray may show the icon.', remedy)
}

export async function checkDesktop({ clients }: Core, env: Environment): Promise<Finding[]> {
  const hasWindow = [...clients.all].some(({ subscription }) => subscription?.window)
  const remedy = 'Run "muster" to open it, pair a phone, or have a command run on events, under "on" in config.yaml.'
  const closed = hasWindow ? [] : [advice('window', 'It shows the notifications, and it is not running.', remedy)]
  if (!IS_LINUX) return [...closed, fine('notifications', "The window posts them, if the system's settings allow it")]
  if (!hasWindow && !hasDisplay(env)) return closed
  return [...closed, ...(await Promise.all([checkNotifications(hasWindow, env), checkFocus(env), checkTray(env)]))]
}

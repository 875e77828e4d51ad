import { app } from 'electron'
import { userInfo } from 'node:os'
import { musterHome } from '../shared/node/home'
import { desktopEntry, installDesktopEntry } from './links'
import { resourcePath } from './resources'

/** Has the desktop send muster:// links here. A link starts the app on the usual home, so no other home asks for them. */
export async function handleLinks(home: string): Promise<void> {
  const isLinux = process.platform === 'linux'
  // Linux keeps the choice under $HOME. The others keep it for the account, whatever $HOME says.
  if (home !== musterHome({ HOME: isLinux ? process.env.HOME : userInfo().homedir })) return
  const args = [
    ...(process.defaultApp ? [app.getAppPath()] : []),
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    // Nothing in a link can then pass for a switch.
    '--',
  ]
  if (isLinux) await installDesktopEntry(desktopEntry([process.execPath, ...args], resourcePath('icon.png')))
  // macOS takes a scheme only from a bundle that declares it.
  else if (process.platform === 'win32' || app.isPackaged)
    app.setAsDefaultProtocolClient('muster', process.execPath, args)
}

import { app } from 'electron'
import { userInfo } from 'node:os'
import { musterHome } from '../shared/node/home'
import { appCommand } from './app-command'
import { desktopEntry, installDesktopEntry } from './links'
import { resourcePath } from './resources'

/** Has the desktop send muster:// links here. A link starts the app on the usual home, so no other home asks for them. */
export async function handleLinks(home: string): Promise<void> {
  const isLinux = process.platform === 'linux'
  // Linux keeps the choice under $HOME. The others keep it for the account, whatever $HOME says.
  if (home !== musterHome({ HOME: isLinux ? process.env.HOME : userInfo().homedir })) return
  const { file, args } = appCommand()
  if (isLinux) await installDesktopEntry(desktopEntry([file, ...args], resourcePath('icon.png'), app.isPackaged))
  // macOS takes a scheme only from a bundle that declares it.
  else if (process.platform === 'win32' || app.isPackaged) app.setAsDefaultProtocolClient('muster', file, args)
}

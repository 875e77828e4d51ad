import { app } from 'electron'

/** Starts this installation of the app. A link may follow. */
export function appCommand(): { file: string; args: string[] } {
  const args = [
    ...(process.defaultApp ? [app.getAppPath()] : []),
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    // Nothing in a link can then pass for a switch.
    '--',
  ]
  return { file: process.execPath, args }
}

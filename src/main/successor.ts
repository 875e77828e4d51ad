import { app } from 'electron'
import { z } from 'zod'
import { startDetached, withoutMarkers } from '../shared/node/processes'

const appCommand = z.object({ file: z.string(), args: z.array(z.string()) })

/**
 * Quits, and starts the installation that found this one running. False if that did not say where it is.
 * `app.relaunch` would run a helper from this one's files, which may be gone.
 */
export function giveWayTo(command: unknown, home: string, link: string | undefined): boolean {
  const { data } = appCommand.safeParse(command)
  if (!data) return false
  app.once('quit', () => {
    app.releaseSingleInstanceLock()
    const args = link ? [...data.args, link] : data.args
    startDetached({ file: data.file, args, cwd: home, env: withoutMarkers(process.env) })
  })
  app.quit()
  return true
}

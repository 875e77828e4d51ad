import { app } from 'electron'
import { join } from 'node:path'

export function resourcePath(name: string): string {
  return join(app.getAppPath(), 'resources', name)
}

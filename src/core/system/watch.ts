import { watch, type FSWatcher } from 'node:fs'
import { basename, dirname } from 'node:path'

/** Watches a changing set of files, which need not exist yet and may be replaced by a rename. */
export class FileWatches {
  private readonly watchers = new Map<string, FSWatcher>()

  constructor(private readonly onChange: () => void) {}

  set(paths: string[]): void {
    for (const path of this.watchers.keys()) if (!paths.includes(path)) this.drop(path)
    for (const path of paths) this.add(path)
  }

  add(path: string): void {
    if (this.watchers.has(path)) return
    const name = basename(path)
    try {
      const watcher = watch(dirname(path), (_, changed) => changed === name && this.onChange())
      this.watchers.set(
        path,
        watcher.on('error', () => this.drop(path)),
      )
    } catch {
      // No such folder yet, or no watches left. The next `set` tries again, and readers do not rely on watches alone.
    }
  }

  private drop(path: string): void {
    this.watchers.get(path)?.close()
    this.watchers.delete(path)
  }
}

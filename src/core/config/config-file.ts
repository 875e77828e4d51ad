import { join } from 'node:path'
import { isMap, parseDocument } from 'yaml'
import { messageOf } from '../../shared/text'
import { readText } from '../system/files'
import { replaceFile } from '../system/replace-file'
import { FileWatches } from '../system/watch'
import { configSchema, type Config } from './schema'
import { parseYaml, withLineFeeds } from './yaml'

// An editor may empty the file before it writes the new text.
const SETTLE_MS = 100

/** config.yaml, which the user may edit at any time. After a mistake the last good settings stay in force. */
export class ConfigFile {
  readonly path: string
  current: Config = configSchema.parse({})
  problem: string | null = null
  /** Changes whenever the file does. */
  revision = 0
  private text: string | null = null
  /** For a core that starts while config.yaml has a mistake. */
  private readonly lastGood: string

  constructor(
    home: string,
    private readonly onChange: () => void,
  ) {
    this.path = join(home, 'config.yaml')
    this.lastGood = join(home, 'config.last-good.yaml')
  }

  /** Loads it, and again whenever it changes. */
  follow(): void {
    try {
      this.current = parseYaml(configSchema, readText(this.lastGood) ?? '', this.lastGood)
    } catch (error) {
      console.error(error)
    }
    this.reload()
    const settling = setTimeout(() => this.reload(), SETTLE_MS)
    new FileWatches(() => settling.refresh()).set([this.path])
  }

  reload(): void {
    try {
      const text = readText(this.path)
      if (text === this.text) return
      this.text = text
      this.current = parseYaml(configSchema, text ?? '', this.path)
      this.problem = null
      this.keepAsLastGood(text ?? '')
    } catch (error) {
      this.problem = messageOf(error)
    }
    this.revision = Math.max(this.revision + 1, Date.now())
    this.onChange()
  }

  /** A full disk is no mistake in the file. */
  private keepAsLastGood(text: string): void {
    try {
      replaceFile(this.lastGood, text, { mode: 0o600, fsync: false })
    } catch (error) {
      console.error(error)
    }
  }

  /** Sets keys of the map at `path`, keeping the user's comments. `undefined` leaves a key alone; `null` removes it. */
  edit(path: string[], changes: Record<string, unknown>): void {
    this.reload()
    if (this.problem) throw new Error(`${this.problem}. Mend that first; nothing was changed.`)
    const document = parseDocument(withLineFeeds(this.text ?? ''))
    if (!document.has('format')) document.set('format', 1)
    for (const [depth] of path.entries()) {
      const above = path.slice(0, depth + 1)
      if (!isMap(document.getIn(above))) document.setIn(above, document.createNode({}))
    }
    for (const [key, value] of Object.entries(changes)) {
      if (value === null) document.deleteIn([...path, key])
      else if (value !== undefined) document.setIn([...path, key], value)
    }
    const text = document.toString({ lineWidth: 0 })
    parseYaml(configSchema, text, this.path)
    replaceFile(this.path, text)
    this.reload()
  }
}

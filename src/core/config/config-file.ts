import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { isMap, parseDocument } from 'yaml'
import { messageOf } from '../../shared/text'
import { readText } from '../system/files'
import { configSchema, type Config } from './schema'
import { parseYaml } from './yaml'

/** config.yaml, which the user may edit at any time. After a mistake the last good settings stay in force. */
export class ConfigFile {
  readonly path: string
  current: Config = configSchema.parse({})
  problem: string | null = null
  private text: string | null = null

  constructor(
    home: string,
    private readonly onChange: () => void,
  ) {
    this.path = join(home, 'config.yaml')
  }

  reload(): void {
    try {
      const text = readText(this.path)
      if (text === this.text) return
      this.text = text
      this.current = parseYaml(configSchema, text ?? '', this.path)
      this.problem = null
    } catch (error) {
      this.problem = messageOf(error)
    }
    this.onChange()
  }

  /** Sets keys of the map at `path`, keeping the user's comments. `undefined` leaves a key alone; `null` removes it. */
  edit(path: string[], changes: Record<string, unknown>): void {
    this.reload()
    if (this.problem) throw new Error(`${this.problem}. Mend that first; nothing was changed.`)
    const document = parseDocument(this.text ?? '')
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
    writeFileAtomic.sync(this.path, text)
    this.reload()
  }
}

import Store from 'electron-store'
import { z } from 'zod'
import { DEFAULT_LAYOUT } from '../shared/bridge'
import { layout } from './page-schemas'

const savedWindow = z.object({
  layout: layout.catch(DEFAULT_LAYOUT),
  bounds: z.object({ x: z.int(), y: z.int(), width: z.int(), height: z.int() }).nullable().catch(null),
  maximized: z.boolean().catch(false),
})
type SavedWindow = z.infer<typeof savedWindow>

const schema = savedWindow.extend({
  /** Those of single projects. The main window's values are at the top. */
  windows: z.record(z.string(), savedWindow).catch({}),
  muted: z.boolean().catch(false),
})
type Values = z.infer<typeof schema>

// The store writes synchronously, on the thread that carries keys, and a drag changes a value on every frame.
const SAVE_DELAY_MS = 100

/** The window's preferences. A damaged value falls back to its default. */
export class Preferences {
  private readonly store = new Store({ name: 'preferences', clearInvalidConfig: true })
  private timer: NodeJS.Timeout | undefined
  values: Values = schema.parse({ ...this.store.store })

  set(change: Partial<Values>): void {
    this.values = { ...this.values, ...change }
    clearTimeout(this.timer)
    this.timer = setTimeout(() => this.save(), SAVE_DELAY_MS)
  }

  /** Null stands for the main window. */
  of(project: string | null): SavedWindow {
    return project === null ? this.values : savedWindow.parse({ ...this.values.windows[project] })
  }

  setWindow(project: string | null, change: Partial<SavedWindow>): void {
    if (project === null) this.set(change)
    else this.set({ windows: { ...this.values.windows, [project]: { ...this.of(project), ...change } } })
  }

  forgetWindow(project: string): void {
    const { [project]: _, ...windows } = this.values.windows
    this.set({ windows })
  }

  save(): void {
    try {
      this.store.store = this.values
    } catch (error) {
      // A full disk may cost the layout, but not the window.
      console.error(error)
    }
  }
}

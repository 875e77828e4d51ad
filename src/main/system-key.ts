import { globalShortcut } from 'electron'

/** The one shortcut that works from any app. */
export class SystemKey {
  /** For the user, while the key is not Muster's. */
  problem: string | null = null
  private accelerator = 'none'

  constructor(private readonly onPress: () => void) {}

  set(accelerator: string): void {
    if (accelerator === this.accelerator) return
    this.accelerator = accelerator
    globalShortcut.unregisterAll()
    this.problem =
      accelerator === 'none' || this.register()
        ? null
        : `The system-wide shortcut ${accelerator} is taken or unknown. Choose another in Settings.`
  }

  private register(): boolean {
    try {
      return globalShortcut.register(this.accelerator, this.onPress)
    } catch {
      // Electron throws for a key that it has no name for.
      return false
    }
  }
}

import type { IDisposable, Terminal } from '@xterm/xterm'

// Chromium keeps 16 contexts a page. Making one takes longer than a tab switch may, so the latest ones are kept.
const MAX_CONTEXTS = 14

const addons = new Map<Terminal, IDisposable>()
let available = true

/** Moves a terminal that is being shown to the WebGL renderer. Without a context, xterm.js draws with the DOM. */
export async function drawOnGpu(terminal: Terminal, onRendererChange: () => void): Promise<void> {
  if (!available) return
  const { WebglAddon } = await import('@xterm/addon-webgl')
  if (!available || !terminal.element?.isConnected || addons.has(terminal)) return
  if (addons.size >= MAX_CONTEXTS) {
    const hidden = [...addons.keys()].find(({ element }) => !element?.isConnected)
    if (!hidden) return
    releaseGpu(hidden)
  }
  const addon = new WebglAddon()
  try {
    terminal.loadAddon(addon)
  } catch {
    available = false
    addon.dispose()
    return
  }
  addons.set(terminal, addon)
  addon.onContextLoss(() => {
    releaseGpu(terminal)
    onRendererChange()
  })
  onRendererChange()
}

export function releaseGpu(terminal: Terminal): void {
  addons.get(terminal)?.dispose()
  addons.delete(terminal)
}

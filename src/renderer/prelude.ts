// Runs before the rest of the page's code, so that the fonts and the board are on their way while that loads.
import '@fontsource-variable/inter'
import '@fontsource/jetbrains-mono/400.css'
import '@fontsource/jetbrains-mono/700.css'
import { bridge } from './bridge'

// What it sends waits for a later task, by which time the page listens.
bridge.ready()

/** A terminal measures its cell once, so it needs its font first. Without the other, the page is laid out twice. */
export const fonts = Promise.allSettled(
  ['400 1em "JetBrains Mono"', '700 1em "JetBrains Mono"', '1em "Inter Variable"'].map((font) =>
    document.fonts.load(font),
  ),
)

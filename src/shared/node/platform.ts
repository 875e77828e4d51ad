// What differs between systems, for every process but the window's.

const { platform } = process

export const IS_MAC = platform === 'darwin'
export const IS_LINUX = platform === 'linux'
/** Process groups, login shells, and sockets that are files. */
export const IS_POSIX = platform !== 'win32'
/** Other systems count memory that could be freed as used. */
export const KNOWS_FREE_MEMORY = platform === 'linux'
export const UTF8_LOCALE = IS_MAC ? 'en_US.UTF-8' : 'C.UTF-8'
/** A terminal that is read line by line drops whatever a line has beyond this. */
export const MAX_LINE_BYTES = IS_MAC ? 1023 : 4095

export function hasDisplay(env: NodeJS.ProcessEnv = process.env): boolean {
  return !IS_LINUX || Boolean(env.DISPLAY || env.WAYLAND_DISPLAY)
}

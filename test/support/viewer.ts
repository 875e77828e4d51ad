import { Unicode11Addon } from '@xterm/addon-unicode11'
import headless, { type Terminal } from '@xterm/headless'
import { SCROLLBACK_LINES, type Frame, type Position, type ViewerApi } from '../../src/shared/host-protocol'
import { socketPath } from '../../src/shared/node/home'
import { rpc, tryConnect } from '../../src/shared/node/rpc'
import type { Sandbox } from './sandbox'

export function bareTerminal(size = { cols: 80, rows: 24 }) {
  const xterm = new headless.Terminal({ ...size, scrollback: SCROLLBACK_LINES, allowProposedApi: true })
  xterm.loadAddon(new Unicode11Addon())
  xterm.unicode.activeVersion = '11'
  return xterm
}

export function textOf({ buffer: { active } }: Terminal) {
  const rows = Array.from({ length: active.length }, (_, y) => active.getLine(y)?.translateToString(true).trimEnd())
  return rows.join('\n').trimEnd()
}

/** Stands where the window would: it watches one terminal through the pty host, and can type into it. */
export async function openViewer(sandbox: Sandbox, terminal: string, onFrame?: (frame: Frame) => void) {
  const socket = await tryConnect(socketPath(sandbox.musterHome, 'host'))
  if (!socket) throw new Error('No pty host runs.')
  const xterm = bareTerminal()
  const frames: Frame[] = []
  const state = { position: null as Position | null, draws: true }
  const host = rpc<ViewerApi>(socket, {
    frame(frame: Frame) {
      frames.push(frame)
      onFrame?.(frame)
      state.position = frame.position
      xterm.write('', () => {
        if (frame.kind === 'snapshot') xterm.reset()
        if (frame.kind !== 'data') xterm.resize(frame.size.cols, frame.size.rows)
      })
      xterm.write(frame.kind === 'size' ? '' : frame.data, () => {
        if (state.draws) void host.$callEvent('drawn', terminal, frame.position.offset)
      })
    },
  })
  await host.watch(terminal, null)
  return {
    host,
    xterm,
    frames,
    state,
    close: () => void socket.destroy(),
    text: () => textOf(xterm),
    type: (keys: string) => host.input(terminal, keys, false),
    submit: (text: string) => host.input(terminal, `\x1b[200~${text}\x1b[201~\r`, false),
  }
}

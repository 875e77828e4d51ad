import type { Duplex } from 'node:stream'
import type { Frame, ViewerApi } from '../shared/host-protocol'
import { socketPath } from '../shared/node/home'
import { rpc, tryConnect } from '../shared/node/rpc'
import { openLink } from '../shared/node/ssh'
import { splitName, type RemoteView } from '../shared/remote'
import { valueOf, type Connection } from './call'
import { complain } from './print'

const DETACH = '\x1c'
const CLEAR = '\x1b[?1049l\x1b[!p\x1b[H\x1b[2J'
const RESTORE = '\x18\x1b[?1049l\x1b[?1000;1002;1003;1004;1006;2004;2026;2031l\x1b[!p\x1b[999H\r\n'

// The host has answered these, so this terminal must not: its answer would reach the program as typing. The same goes
// for requests that would change how keys are sent, or reach the clipboard.
const WITHHELD = new RegExp(
  [
    String.raw`\x1b\[(?:[>=]?0?c|\??\d+n|\??\d+\$p|>0?q|[?><=][\d;]*u|>4[\d;]*m|1[34689]t|2[01]t)`,
    String.raw`\x1b\](?:52;[^\x07\x1b]*|[\d;]+\?[^\x07\x1b]*)(?:\x07|\x1b\\)`,
    String.raw`\x1bP[$+]q[^\x1b]*\x1b\\`,
  ].join('|'),
  'g',
)
// oxlint-disable-next-line no-control-regex
const UNFINISHED = /\x1b(\[[ -?]*|[\]P][^\x07\x1b]*\x1b?)?$/

async function linkTo(core: Connection, machine: string): Promise<Duplex | undefined> {
  const remote = (await valueOf<RemoteView[]>(core.call('host list', {}))).find(({ name }) => name === machine)
  return remote && (await openLink(remote.destination, 'host', remote.sshEnv)).stream
}

/** Makes this terminal a viewer of an agent's, until the detach key or the end of its program. */
export async function attach(core: Connection, name: string): Promise<number> {
  const { own: terminal, host: machine } = splitName(name)
  const { stdin, stdout } = process
  if (!stdin.isTTY || !stdout.isTTY)
    throw new Error('"attach" needs a terminal. Scripts can use "peek", "tell" and "keys".')
  const socket = machine ? await linkTo(core, machine) : await tryConnect(socketPath(core.home, 'host'))
  if (!socket) throw new Error('The pty host has gone.')
  let unfinished = ''
  let hasDetached = false
  const host = rpc<ViewerApi>(socket, {
    frame(frame: Frame): void {
      const data = frame.kind === 'size' ? unfinished : (frame.kind === 'snapshot' ? CLEAR : unfinished) + frame.data
      unfinished = UNFINISHED.exec(data)?.[0] ?? ''
      stdout.write(
        data.slice(0, data.length - unfinished.length).replace(WITHHELD, ''),
        () => void host.$callEvent('drawn', terminal, frame.position.offset),
      )
    },
  })
  const resize = (): void => void host.$callEvent('resize', terminal, { cols: stdout.columns, rows: stdout.rows })
  stdout.on('resize', resize)
  stdin.setRawMode(true).on('data', (keys: Buffer) => {
    const [typed = '', ...rest] = keys.toString('latin1').split(DETACH)
    if (typed) void host.$callEvent('input', terminal, typed, true)
    hasDetached ||= rest.length > 0
    if (hasDetached) socket.end()
  })
  resize()
  // Typing nothing makes this the viewer whose size counts.
  void host.$callEvent('input', terminal, '', false)
  void host.$callEvent('watch', terminal, null)
  const ended = core.call('wait', { agents: [name], state: ['exited', 'asleep'] }).catch(() => null)
  const closed = new Promise((resolve) => socket.once('close', resolve))
  const hasEnded = await Promise.race([closed.then(() => false), ended.then(() => true)])
  const isCut = machine !== null && !hasEnded && !hasDetached
  stdin.setRawMode(false).destroy()
  socket.destroy()
  core.close()
  stdout.write(RESTORE)
  complain(`${isCut ? 'Lost the link to' : hasEnded ? 'Nothing runs any more in' : 'Detached from'} ${name}.`)
  return isCut ? 1 : 0
}

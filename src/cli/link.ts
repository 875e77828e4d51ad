import { socketPath } from '../shared/node/home'
import { tryConnect } from '../shared/node/rpc'
import { connect, valueOf } from './call'

/** The far end of a link from another machine: it joins stdin and stdout to one of this home's sockets. */
export async function serveLink(to: 'core' | 'host'): Promise<void> {
  const core = connect()
  // Any call starts a core, or has one of an older build make way.
  if (to === 'core') await valueOf(core.call('config get', {}))
  const socket = await tryConnect(socketPath(core.home, to))
  core.close()
  if (!socket) throw new Error('Muster is not running there.')
  socket.on('error', () => {}).on('close', () => process.stdout.write('', () => process.exit()))
  process.stdout.on('error', () => process.exit())
  process.stdin.pipe(socket).pipe(process.stdout)
}

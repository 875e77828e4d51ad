// Another machine: Debian's sshd on loopback, in front of a sandbox of its own. A relay stands for the network.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, chmodSync, existsSync, mkdirSync, readFileSync } from 'node:fs'
import { connect, createServer, type AddressInfo, type Server, type Socket } from 'node:net'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { shellQuote } from '../../src/shared/text'
import { createSandbox, writeFiles, type Sandbox } from './sandbox'

async function listen(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return (server.address() as AddressInfo).port
}

function makeKey(path: string) {
  if (!existsSync(path)) execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', 'test', '-f', path])
  return readFileSync(`${path}.pub`, 'utf8')
}

/** OpenSSH finds its settings by the account and not by HOME, so the sandbox's `ssh` names its own. */
function setUpClient(laptop: Sandbox) {
  const folder = laptop.folder('.ssh')
  writeFiles(laptop.bin, { ssh: `#!/bin/sh\nexec /usr/bin/ssh -F ${folder}/config "$@"\n` })
  chmodSync(join(laptop.bin, 'ssh'), 0o755)
  return { folder, key: makeKey(join(folder, 'id')) }
}

/** Makes `ssh <name>` work from that sandbox. */
export async function startSshHost(laptop: Sandbox, name: string, { isKnown = true } = {}) {
  const sandbox = await createSandbox()
  const client = setUpClient(laptop)
  const at = (file: string) => join(sandbox.root, file)
  const hostKey = makeKey(at('host-key'))
  const variables = Object.entries(sandbox.env).map((pair) => shellQuote(pair.join('=')))
  writeFiles(sandbox.root, {
    keys: client.key,
    // The greeting stands for a start-up file that prints.
    session: `echo Welcome; cd ${sandbox.home} && exec env -i ${variables.join(' ')} sh -c "$SSH_ORIGINAL_COMMAND"`,
    sshd_config: `HostKey ${at('host-key')}
AuthorizedKeysFile ${at('keys')}
ForceCommand /bin/sh ${at('session')}
SetEnv HOME=${sandbox.home}
StrictModes no
PermitUserRC no
PasswordAuthentication no
KbdInteractiveAuthentication no
KexAlgorithms curve25519-sha256
`,
  })
  if (process.getuid?.() === 0) mkdirSync('/run/sshd', { recursive: true })
  const daemon = createServer({ pauseOnConnect: true, noDelay: true }, (socket) => {
    spawn('/usr/sbin/sshd', ['-i', '-f', at('sshd_config'), '-E', at('sshd.log')], {
      stdio: [socket, socket, 'ignore'],
    })
    socket.destroy()
  })
  const daemonPort = await listen(daemon)

  const sockets = new Set<Socket>()
  const network = { isUp: true, delayMs: 0, drops: { out: false, back: false } }
  const carry = (from: Socket, to: Socket, way: 'out' | 'back') => {
    let carried: Promise<unknown> = Promise.resolve()
    sockets.add(from)
    from.on('error', () => {}).on('close', () => void carried.then(() => to.destroy()))
    from.on('data', (bytes) => {
      if (network.drops[way]) return
      carried = Promise.all([carried, network.delayMs && sleep(network.delayMs)]).then(() => to.write(bytes))
    })
  }
  const relay = createServer({ noDelay: true }, (near) => {
    if (!network.isUp) return void near.destroy()
    const far = connect({ port: daemonPort, host: '127.0.0.1', noDelay: true })
    carry(near, far, 'out')
    carry(far, near, 'back')
  })
  const port = await listen(relay)
  const knownHosts = join(client.folder, 'known_hosts')
  appendFileSync(knownHosts, isKnown ? `[127.0.0.1]:${port} ${hostKey}` : '')
  appendFileSync(
    join(client.folder, 'config'),
    `Host ${name}
  HostName 127.0.0.1
  Port ${port}
  IdentityFile ${client.folder}/id
  IdentitiesOnly yes
  IdentityAgent none
  UserKnownHostsFile ${knownHosts}
  GlobalKnownHostsFile /dev/null
`,
  )

  const cut = () => {
    Object.assign(network, { isUp: false, drops: { out: false, back: false } })
    for (const socket of sockets) socket.destroy()
    sockets.clear()
  }
  const host = {
    sandbox,
    network,
    cut,
    mend: () => (network.isUp = true),
    /** Installs Muster there, and from then on the sandbox's `muster` is that one. */
    async add() {
      await laptop.json('host', 'add', name, '--install')
      sandbox.cli = [process.execPath, join(sandbox.musterHome, 'app/out/main/cli.cjs')]
    },
    /** As `addShop` does on the laptop. */
    addShop: (path = sandbox.repo('shop')) =>
      laptop.json('project', 'add', path, '--host', name, '--trust', '--permission-mode', 'manual'),
    dispose: async () => {
      cut()
      for (const server of [relay, daemon]) server.close()
      await sandbox.dispose()
    },
  }
  return host
}

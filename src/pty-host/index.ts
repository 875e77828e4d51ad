import { lstatSync, mkdirSync } from 'node:fs'
import type { Server, Socket } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { musterHome, socketPath } from '../shared/node/home'
import { listen, removeSocket, tryConnect } from '../shared/node/rpc'
import { Host } from './host'

/** Null when another host has the socket. */
async function listenAlone(path: string, accept: (socket: Socket) => void): Promise<Server | null> {
  const server = await listen(path, accept).catch(() => null)
  if (server) return server
  const { ino, ctimeMs } = lstatSync(path)
  // Another host may be between binding and listening.
  await sleep(50)
  if (await tryConnect(path)) return null
  // Of all the hosts that found this dead socket, only one can create the marker, and so remove the socket.
  if (!mkdirSync(`${path}.dead-${ino}-${ctimeMs}-${Math.floor(Date.now() / 10_000)}`, { recursive: true })) return null
  removeSocket(path)
  return listen(path, accept)
}

async function main(): Promise<void> {
  const server = await listenAlone(socketPath(musterHome(), 'host'), (socket) => host.accept(socket))
  if (!server) process.exit()
  const end = (): void => {
    host.saveScreens()
    server.close()
    process.exit()
  }
  // Only now, since it ends after a while without a connection.
  const host = new Host(end)
  process.on('SIGTERM', end)
  // Every agent would die with this process, so no fault in one terminal may end it.
  process.on('uncaughtException', console.error)
}

void main()

import { existsSync } from 'node:fs'
import type { Server, Socket } from 'node:net'
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises'
import type { Reply, Request } from '../shared/core-protocol'
import { HOST_PROTOCOL, type CoreKind, type OwnerApi, type OwnerEvents } from '../shared/host-protocol'
import { connectOrStart } from '../shared/node/connect-or-start'
import { musterHome, socketPath } from '../shared/node/home'
import { backgroundLaunch, installedBuild, startDetached, withoutMarkers } from '../shared/node/processes'
import { listen, removeSocket, rpc } from '../shared/node/rpc'
import { Fleet } from './agents/fleet'
import { expireRebuildable } from './archive/upkeep'
import { describeBoard } from './board'
import { Clients } from './clients'
import { mustFinish } from './commands/dispatch'
import { ConfigFile } from './config/config-file'
import { dispatchOnce, serveClient } from './connection'
import type { Core } from './core'
import { Accounts } from './cost/accounts'
import { Budgets } from './cost/budgets'
import { Events, runHandlers } from './events'
import { followUpOn, followUpOnPoll } from './follow-up'
import { refreshGuards } from './guards/install'
import { Phone } from './phone/phone'
import { Courier } from './prompts/courier'
import { Poller } from './pulls/poller'
import { Pulls } from './pulls/pulls'
import { applyHostEvent, recover } from './recover'
import { Remotes } from './remote/remotes'
import { Services } from './services/services'
import { Children } from './system/children'
import { installLauncher } from './system/launcher'
import { loginEnvironment } from './system/login-shell'
import { FileWatches } from './system/watch'
import { watchOver } from './teams/foreman'
import { Runs } from './teams/run'

// A core that nobody asked for ends when it has nothing to look after.
const BACKGROUND_IDLE_MS = 60_000
// One that has never had a client was not needed, and may have started just after a "stop".
const UNCALLED_IDLE_MS = 1000
// How long a handover waits for commands in hand. The next core finishes or undoes the rest.
const DRAIN_MS = 10_000
// An installer of git hooks renames, writes and sets the mode, and must be done before Muster's go back.
const INSTALLER_MS = 50
const EXPIRE_EVERY_MS = 3_600_000

/** Whether this core's files have been replaced or moved, and the caller could start a core from the new ones. */
function isSuperseded(kind: CoreKind, build: number | undefined, { shell }: Request): boolean {
  const installed = installedBuild()
  if (kind === 'serve' || installed === build) return false
  // The MCP server of a running agent may be as old as this core.
  if (shell?.coreFile && !existsSync(shell.coreFile)) return false
  // The app keeps the core that fits its window, unless agents' guards need the new path.
  return kind === 'background' || (installed === undefined && shell?.coreFile !== undefined)
}

/** Runs the core until it is stopped or must yield, and then ends its process or thread. False if the home is taken. */
export async function serve(kind: CoreKind): Promise<boolean> {
  const home = musterHome()
  const build = installedBuild()
  const hostSocket = await connectOrStart(socketPath(home, 'host'), () =>
    startDetached(backgroundLaunch('pty-host', home)),
  )
  const inHand = new Set<Promise<unknown>>()
  const children = new Children(home)
  let server: Server | undefined
  let hostId = ''
  let isOwner = false
  let leaving = false

  const drain = async (): Promise<void> => {
    leaving = true
    await Promise.race([Promise.allSettled(inHand), sleep(DRAIN_MS)])
  }
  const exit = (): never => {
    server?.close()
    core.remotes.close()
    process.exit()
  }
  const yieldHome = (): void =>
    void drain()
      .then(() => nextTurn())
      .then(exit)

  const finishing = async <Value>(work: Promise<Value>): Promise<Value> => {
    inHand.add(work)
    return work.finally(() => inHand.delete(work))
  }
  const answer = async (request: Request, gone: AbortSignal): Promise<Reply> => {
    const isStop = request.command === 'stop'
    // This core could no longer load the rest of its code, and the caller will start the new one.
    if (!leaving && !isStop && isSuperseded(kind, build, request)) yieldHome()
    // Left unanswered, it is sent again to the next core.
    if (leaving && !isStop) return new Promise(() => {})
    const reply = dispatchOnce(core, request, gone)
    return mustFinish(request.command) ? finishing(reply) : reply
  }

  // Events that arrive behind the grant wait until those in it have been applied.
  const { promise: ready, resolve: granted } = Promise.withResolvers<void>()
  const events: OwnerEvents = {
    event: (event) =>
      void ready.then(() => {
        applyHostEvent(core, hostId, event)
        return core.fleet.find(event.terminal)?.refresh()
      }),
    activity: (info) =>
      void ready.then(async () => {
        const agent = core.fleet.find(info.terminal)
        if (!agent) return
        agent.sawTerminal(info)
        await agent.refresh()
        await core.courier.inspect(agent)
      }),
    yieldHome,
  }

  const config = new ConfigFile(home, () => {
    for (const agent of fleet.all) core.clients.changed(agent)
    core.clients.changed()
    core.poller.reconfigured()
    core.remotes.reconfigured()
    refreshGuards(core)
    core.budgets.review()
  })
  // Without the host there is no lock, and a call that failed for want of it must not be logged as anyone's fault.
  const host = rpc<OwnerApi>(hostSocket, events, () => isOwner && exit())
  const fleet = new Fleet(home, config)
  const services = new Services(home, config)
  const pulls = new Pulls(home, fleet)
  const accounts = new Accounts(home, fleet)
  const clients = new Clients(() => describeBoard(core))
  let mending: NodeJS.Timeout | undefined
  const core: Core = {
    home,
    config,
    host,
    fleet,
    courier: new Courier(fleet, host),
    events: new Events(fleet, (event) => runHandlers(home, config.current, event)),
    services,
    pulls,
    poller: new Poller({ config, fleet, pulls, services }, async () => (leaving ? undefined : followUpOnPoll(core))),
    remotes: new Remotes(home, config, () => {
      core.events.noteRemote(core.remotes.each('agents'))
      core.clients.changed()
    }),
    phone: new Phone({
      home,
      config,
      clients,
      tokens: services.tokens,
      call: answer,
      beforeLeaving: async (work) => (leaving ? undefined : finishing(work())),
      // A host from before an upgrade may not know this call.
      needCore: (isNeeded) => void host.needCore(isNeeded).catch(() => {}),
    }),
    runs: new Runs(home),
    radars: new Map(),
    accounts,
    budgets: new Budgets(fleet, config, accounts),
    guardWatches: new FileWatches(() => {
      clearTimeout(mending)
      mending = setTimeout(refreshGuards, INSTALLER_MS, core)
    }),
    isLeaving: () => leaving,
    shells: new Map(),
    clients,
    async shutDown(lastStep) {
      await drain()
      await lastStep()
      for (const { peer } of core.clients.all) void peer.$callEvent('stopped')
      isOwner = false
      await core.host.shutDown().catch(() => {})
      // Lets the reply go out.
      setTimeout(() => {
        children.abandon()
        exit()
      }, 10)
    },
  }

  const grant = await core.host.claim({ protocol: HOST_PROTOCOL, kind, successor: backgroundLaunch('core', home) })
  if (!grant) {
    hostSocket.destroy()
    return false
  }
  isOwner = true
  process.on('unhandledRejection', console.error)
  await children.takeOver()
  if (kind === 'app') void loginEnvironment()
  hostId = grant.host
  installLauncher(home)
  config.follow()
  core.fleet.load()
  refreshGuards(core)
  core.pulls.load()
  core.fleet.problems.push(...core.runs.load())
  core.events.start()
  core.fleet.on('change', (agent) => core.clients.changed(agent))
  const recovering = recover(core, grant)
  granted()
  await recovering
  core.fleet.on('change', (agent) => leaving || followUpOn(core, agent))
  core.poller.start()
  core.remotes.start()
  for (const run of core.runs.all) watchOver(core, run)
  for (const agent of core.fleet.all) {
    followUpOn(core, agent)
    // Its screen may have changed while no core looked.
    if (agent.pid) void core.courier.inspect(agent)
  }

  core.phone.load()

  const expire = (): void => void expireRebuildable(core, withoutMarkers(process.env))
  expire()
  setInterval(expire, EXPIRE_EVERY_MS)

  const exitIfIdle = (): void => {
    const isNeeded =
      core.clients.all.size > 0 ||
      core.shells.size > 0 ||
      children.areRunning ||
      fleet.all.some(({ pid, knowledge }) => pid ?? knowledge.latest.queued)
    if (kind === 'background' && !isNeeded && inHand.size === 0) exit()
  }
  const idle = setInterval(exitIfIdle, BACKGROUND_IDLE_MS)
  const uncalled = setTimeout(exitIfIdle, UNCALLED_IDLE_MS)

  const accept = (socket: Socket): void => {
    clearTimeout(uncalled)
    socket.on('close', () => idle.refresh())
    serveClient(core, socket, answer)
  }
  removeSocket(socketPath(home, 'core'))
  server = await listen(socketPath(home, 'core'), accept)
  return true
}

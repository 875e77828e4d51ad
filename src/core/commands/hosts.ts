import { z } from 'zod'
import { LOCAL } from '../../shared/remote'
import { hostName, sshDestination } from '../config/schema'
import type { Core } from '../core'
import { UsageError } from '../errors'
import { programNames } from '../programs/registry'
import { install, probe, type Address } from '../remote/install'
import { loginEnvironment } from '../system/login-shell'
import { command } from './command'

const target = {
  destination: sshDestination.describe('As "ssh" takes it, or the name of a host that you have added'),
  name: hostName.optional().describe("What follows the @ in its agents' names; by default from the destination"),
}

async function addressOf({ config, remotes }: Core, input: { destination: string; name?: string }): Promise<Address> {
  const { hosts } = config.current
  const destination = hosts[input.destination.toLowerCase()]?.ssh ?? input.destination
  const known = Object.keys(hosts).find((each) => hosts[each]?.ssh === destination)
  const machine = destination.replace(/^(ssh:\/\/)?(.*@)?|:\d+$/g, '')
  const name = input.name ?? known ?? hostName.safeParse(/^\d/.test(machine) ? machine : machine.split('.')[0]).data
  if (!name) throw new UsageError(`Give ${destination} a name with "--name". "${LOCAL}" stands for this machine.`)
  if (known && known !== name) throw new Error(`${destination} is the host ${known} already.`)
  if (hosts[name] && !known) throw new Error(`The host ${name} is ${hosts[name].ssh}. Choose another name.`)
  return { name, destination, env: { ...(await loginEnvironment()), ...(await remotes.sshEnv()) } }
}

export const hostCommands = {
  'host check': command({
    description: 'Check Node, git, the programs and Muster on a machine that you reach with ssh. It changes nothing',
    input: z.strictObject(target),
    positional: ['destination'],
    callers: 'user',
    readOnly: true,
    prints: 'fields',
    async run(core, input) {
      const { nodePath: _, ...report } = await probe(await addressOf(core, input), programNames(core.config.current))
      return report
    },
  }),

  'host add': command({
    description: 'Run agents on a machine that you reach with ssh, or upgrade Muster on one',
    input: z.strictObject({
      ...target,
      install: z.boolean().optional().describe('Copy this Muster to ~/.muster/app there, if that does not match'),
    }),
    positional: ['destination'],
    callers: 'user',
    patient: true,
    prints: 'hosts',
    async run(core, input, call) {
      const address = await addressOf(core, input)
      const { name, destination } = address
      const found = await probe(address, programNames(core.config.current))
      const isBroken = core.remotes.all.some(({ view }) => view.name === name && view.state === 'outdated')
      if (found.muster !== 'matching' || isBroken) {
        const lack = found.muster === 'missing' ? 'no Muster' : 'another version of Muster'
        if (!input.install)
          throw new Error(
            `${name} has Node ${found.node} and git ${found.git}, but ${lack}. With "--install", this one is copied to ~/.muster/app there.`,
          )
        await install(address, found)
      }
      if (found.programs.length === 0)
        call.note(`${name} has none of the programs yet, so it runs only plain commands.`)
      core.config.edit(['hosts', name], { ssh: destination })
      const remote = core.remotes.get(name)
      // An attempt from before the install may still be under way.
      if (!(await remote.reach()) && !(await remote.reach())) call.fail(remote.outage)
      return remote.view
    },
  }),

  'host list': command({
    description: 'List the other machines, and how the link to each stands',
    input: z.strictObject({}),
    callers: 'managers',
    readOnly: true,
    prints: 'hosts',
    async run({ remotes }) {
      await Promise.all(remotes.all.map((remote) => remote.isPrompt()))
      return remotes.all.map(({ view }) => view)
    },
  }),

  'host remove': command({
    description: 'Forget a machine. Its agents and its files stay as they are',
    input: z.strictObject({ name: z.string().describe("The host's name") }),
    positional: ['name'],
    callers: 'user',
    prints: 'nothing',
    run({ config, remotes }, input, call) {
      const { view, board } = remotes.get(input.name)
      config.edit(['hosts'], { [view.name]: null })
      if (board.agents.length > 0) call.note(`Its agents run on. "~/.muster/bin/muster stop" there puts them to sleep.`)
      return view
    },
  }),
}

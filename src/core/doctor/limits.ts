import { statfsSync } from 'node:fs'
import type { Environment } from '../../shared/core-protocol'
import type { Finding } from '../../shared/doctor'
import { IS_MAC } from '../../shared/node/platform'
import { formatBytes } from '../../shared/text'
import type { Core } from '../core'
import { listFolder, readText } from '../system/files'
import { advice, fault, fine } from './finding'
import { ask } from './tools'

// The size of fleet that Muster is built for.
const FULL_FLEET = 200
// Below the first a checkout or a transcript may not fit, and below the second a fleet's dependencies may not.
const DISK_FULL = 200e6
const DISK_LOW = 5e9

interface Limit {
  check: string
  /** NaN when the system does not say. */
  most: number
  used: number
  perAgent: number
  remedy: string
}

function judge({ check, most, used, perAgent, remedy }: Limit, running: number): Finding {
  if (Number.isNaN(most)) return fine(check, 'No limit is known')
  const room = Math.floor((most - used) / perAgent)
  const detail = `The limit is ${most}, which leaves room for ${Math.max(room, 0)} more agents`
  if (room < 1) return fault(check, `${detail}.`, remedy)
  return running + room < FULL_FLEET ? advice(check, `${detail}.`, remedy) : fine(check, detail)
}

export async function checkLimits({ fleet, home }: Core, env: Environment): Promise<Finding[]> {
  const running = fleet.all.filter(({ pid }) => pid).length
  const kernel = (path: string): number => Number.parseInt(readText(`/proc/sys/${path}`) ?? '')
  const asked = async (file: string, ...args: string[]): Promise<number> =>
    Number.parseInt((await ask(file, args, env))?.stdout ?? '')
  const limits: Limit[] = [
    {
      check: 'terminals',
      most: IS_MAC ? await asked('sysctl', '-n', 'kern.tty.ptmx_max') : kernel('kernel/pty/max'),
      used: kernel('kernel/pty/nr') || running,
      perAgent: 1,
      remedy: `Raise it: "sudo sysctl -w ${IS_MAC ? 'kern.tty.ptmx_max=999' : 'kernel.pty.max=4096'}".`,
    },
    {
      check: 'file watches',
      most: kernel('fs/inotify/max_user_watches'),
      used: running * 4,
      perAgent: 4,
      remedy: 'Raise it: "sudo sysctl -w fs.inotify.max_user_watches=524288".',
    },
    {
      check: 'file watchers',
      most: kernel('fs/inotify/max_user_instances'),
      // Each program that watches files takes one.
      used: running,
      perAgent: 1,
      remedy: 'Raise it: "sudo sysctl -w fs.inotify.max_user_instances=1024".',
    },
    {
      check: 'descriptors',
      most: await asked('/bin/sh', '-c', 'ulimit -n'),
      used: listFolder('/dev/fd').length,
      perAgent: 4,
      remedy: 'Raise the hard limit that "ulimit -Hn" shows, then run "muster stop" and "muster resume --all".',
    },
  ]
  return [...limits.map((limit) => judge(limit, running)), checkDisk(home)]
}

function checkDisk(home: string): Finding {
  const { bavail, bsize } = statfsSync(home)
  const free = bavail * bsize
  const detail = `${formatBytes(free)} free for ${home}`
  if (free >= DISK_LOW) return fine('disk', detail)
  const remedy = 'Make room. "muster archive list" shows what the archive takes.'
  return (free < DISK_FULL ? fault : advice)('disk', detail, remedy)
}

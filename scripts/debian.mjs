import { spawnSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import libraries from '../src/cli/debian-libraries.json' with { type: 'json' }
import { run } from './setup.mjs'

// `a | b` takes either: Debian 13 and Ubuntu 24.04 renamed some libraries.
export const ELECTRON_LIBRARIES = libraries

export const TEST_DESKTOP = [
  ...ELECTRON_LIBRARIES,
  ...'git xvfb xauth openbox dbus-x11 dunst trayer xdotool xdg-utils x11-utils imagemagick openssh-server zsh fish'.split(
    ' ',
  ),
  ...'fonts-dejavu-core fonts-wqy-microhei fonts-noto-color-emoji'.split(' '),
]

export const BENCH_TOOLS = ['tmux', 'jq']

/**
 * Installs what is missing when run as root, and otherwise prints the command. False when packages are still missing.
 * @param {string[]} packages
 */
export function installDebianPackages(packages) {
  const query = spawnSync('dpkg-query', ['--show', '--showformat=${db:Status-Status} ${Package}\n'], {
    encoding: 'utf8',
  })
  // Other systems have other names for them, and a missing program will name itself.
  if (query.error) return true
  const statuses = new Set(query.stdout.split('\n'))
  const missing = packages.filter((choice) => !choice.split(' | ').some((name) => statuses.has(`installed ${name}`)))
  if (missing.length === 0) return true

  const satisfy = ['satisfy', '--yes', '--no-install-recommends']
  // The tests start an sshd of their own, on loopback. This file keeps the system's from listening.
  const idleMarker = missing.includes('openssh-server') && '/etc/ssh/sshd_not_to_be_run'
  if (process.getuid?.() !== 0) {
    const first = idleMarker ? `sudo install -D /dev/null ${idleMarker}\n  ` : ''
    console.error(
      `Some system packages are missing. Install them with:\n\n  ${first}sudo apt-get ${satisfy.join(' ')} '${missing.join(', ')}'\n`,
    )
    return false
  }
  if (idleMarker) {
    mkdirSync('/etc/ssh', { recursive: true })
    writeFileSync(idleMarker, '')
  }
  process.env.DEBIAN_FRONTEND = 'noninteractive'
  run('apt-get', 'update')
  run('apt-get', ...satisfy, missing.join(', '))
  return true
}

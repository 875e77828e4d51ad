// Shell scripts in Muster's home are all that knows where the app is installed. Each core writes them afresh.
import { lstatSync, mkdirSync, readlinkSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { entryFile } from '../../shared/node/processes'
import { shellQuote } from '../../shared/text'
import { readText } from './files'
import { replaceFile } from './replace-file'

type Entry = 'cli' | 'guard'

// Long enough for an installer to put the files back, or for the user to start an app that was just moved.
const INSTALL_WAIT_S = 120

/** The one path that agents, hooks and MCP clients call. */
export function launcherPath(home: string): string {
  return join(home, 'bin', 'muster')
}

export function nodeCommand(entry: Entry): string {
  return [process.execPath, entryFile(entry)].map(shellQuote).join(' ')
}

/** Lines of shell that hold an agent's call while the app's files are away. `again` reruns the script, which may be new by then. */
export function awaitInstalled(entry: Entry, again: string): string {
  const file = entryFile(entry)
  const missing = `Muster is no longer in ${join(file, '../../..')}. Start it once from where it is now.`
  return `if [ ! -x ${shellQuote(process.execPath)} ] || [ ! -f ${shellQuote(file)} ]; then
  export MUSTER_WAITED=$((\${MUSTER_WAITED:-0} + 1))
  if [ -z "$MUSTER_AGENT" ] || [ $MUSTER_WAITED -gt ${INSTALL_WAIT_S} ]; then printf '%s\\n' ${shellQuote(missing)} >&2; exit 1; fi
  sleep 1
  ${again}
fi
unset MUSTER_WAITED`
}

/** A hook needs neither a core nor the app's files. */
export function installLauncher(home: string): void {
  const path = launcherPath(home)
  const text = `#!/bin/sh
if [ "$1" = hook ]; then { cat; echo; } >>"$MUSTER_HOME/agents/$MUSTER_AGENT/hooks.jsonl"; exit 0; fi
${awaitInstalled('cli', 'exec "$0" "$@"')}
ELECTRON_RUN_AS_NODE=1 exec ${nodeCommand('cli')} "$@"
`
  // A core must be able to start on a full disk.
  if (readText(path) === text) return
  mkdirSync(dirname(path), { recursive: true })
  replaceFile(path, text, { mode: 0o755, fsync: false })
}

/** Links to the launcher from a folder of the user's, and returns the link. It replaces nothing. */
export function linkLauncher(home: string, folder: string): string {
  const link = join(folder, 'muster')
  const present = lstatSync(link, { throwIfNoEntry: false })
  if (present?.isSymbolicLink() && readlinkSync(link) === launcherPath(home)) return link
  if (present) throw new Error(`${link} exists already, and is left as it is. Remove it, or choose another folder.`)
  mkdirSync(folder, { recursive: true })
  symlinkSync(launcherPath(home), link)
  return link
}

import { spawn, type ChildProcess } from 'node:child_process'
import { closeSync, openSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { Environment } from '../core-protocol'
import type { Launch } from '../host-protocol'
import { logFile, whyUnwritable } from './home'
import { IS_POSIX } from './platform'

// They describe the agent, terminal or runtime that Muster happened to be started from. One is a secret.
const INHERITED_MARKER = new RegExp(
  `^(${[
    'MUSTER_(AGENT|PORT|PORT_LAST|PROJECT_PATH)',
    'CLAUDECODE|CLAUDE_(PID|EFFORT|PROJECT_DIR|ENV_FILE)|AI_AGENT',
    'CLAUDE_CODE_(CHILD_SESSION|SESSION_ID|SESSION_ATTENDED|ENTRYPOINT|EXECPATH|CHILD_NOTES_DIR|SSE_PORT|MESSAGING_.*)',
    'CODEX_(THREAD_ID|SESSION_ID|SANDBOX.*|CI)',
    'ELECTRON_(RUN_AS_NODE|RENDERER_URL)|CHROME_DESKTOP',
    'GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)',
    'TMUX(_PANE)?|STY|TERM_PROGRAM(_VERSION)?|TERM_SESSION_ID|ITERM_.*|KITTY_.*|LC_TERMINAL.*|VTE_VERSION|WT_SESSION',
    'COLUMNS|LINES|OLDPWD|PWD',
  ].join('|')})$`,
)

export const PUSH_GUARD_FILE = 'push-guard.gitconfig'
const QUOTED = String.raw`(?:[^']|'\\[!']')*`
const PUSH_GUARD = new RegExp(` ?'includeIf\\.gitdir:${QUOTED}'='${QUOTED}/${PUSH_GUARD_FILE}'`, 'g')

/** An agent's environment, fit for what Muster or the user does. */
export function withoutPushGuard({ GIT_CONFIG_PARAMETERS: settings, ...env }: Environment): Environment {
  const rest = settings?.replace(PUSH_GUARD, '').trim()
  return rest ? { ...env, GIT_CONFIG_PARAMETERS: rest } : env
}

export function withoutMarkers(env: NodeJS.ProcessEnv): Environment {
  const entries = Object.entries(env)
  return withoutPushGuard(
    Object.fromEntries(
      entries.filter((entry): entry is [string, string] => entry[1] !== undefined && !INHERITED_MARKER.test(entry[0])),
    ),
  )
}

/** The built file of one of Muster's processes. All of them, and the chunks that they share, sit side by side. */
export function entryFile(
  entry: 'app' | 'cli' | 'core' | 'pty-host' | 'guard' | 'opencode-plugin' | 'price-list',
): string {
  return join(__dirname, `${entry}.cjs`)
}

/** Changes when Muster is upgraded, moved or removed. npm gives every version of a file the same time of modification. */
export function installedBuild(): number | undefined {
  return statSync(entryFile('core'), { throwIfNoEntry: false })?.ctimeMs
}

const TUNING = {
  // V8 would keep 7 MB more for new objects when idle, and 30 MB more after reading transcripts.
  core: { flags: ['--max-semi-space-size=2'], env: {} },
  // V8 would keep twice this room for new objects; with less, a flood is slower. glibc would keep 10 MB for V8's
  // threads. The host collects after packing scrollback.
  'pty-host': { flags: ['--max-semi-space-size=8', '--expose-gc'], env: { MALLOC_ARENA_MAX: '1' } },
}

/** How to run the core or the pty host on this runtime, which may be the app's binary acting as Node. */
export function backgroundLaunch(entry: 'core' | 'pty-host', home: string): Launch {
  const { flags, env } = TUNING[entry]
  return {
    file: process.execPath,
    args: [...flags, entryFile(entry)],
    cwd: home,
    env: { ...withoutMarkers(process.env), ...env, MUSTER_HOME: home, ELECTRON_RUN_AS_NODE: '1' },
  }
}

// A child of Electron inherits dozens of descriptors, and would hold their files and ports open for days.
const CLOSE_DESCRIPTORS = 'for fd in /dev/fd/*; do fd=${fd##*/}; ((fd > 2)) && eval "exec $fd>&-"; done; exec "$@"'

/** The exit status of a process that would fail again if it were started again. Its last line says why. */
export const CANNOT_START = 78

/** Starts a process that outlives this one, with its output in muster.log in its folder. */
export function startDetached({ file, args, cwd, env }: Launch, onCannotStart?: (error: Error) => void): ChildProcess {
  const problem = whyUnwritable(cwd)
  if (problem) throw new Error(problem)
  const path = logFile(cwd)
  const log = openSync(path, 'a', 0o600)
  const [command, ...rest]: [string, ...string[]] =
    process.versions.electron && IS_POSIX
      ? ['bash', '--norc', '-c', CLOSE_DESCRIPTORS, 'muster', file, ...args]
      : [file, ...args]
  const child = spawn(command, rest, { cwd, env, detached: true, stdio: ['ignore', log, log] })
    .on('error', console.error)
    .on('exit', (status) => {
      if (status !== CANNOT_START) return
      onCannotStart?.(new Error(`${readFileSync(path, 'utf8').trimEnd().split('\n').at(-1)} (from ${path})`))
    })
  child.unref()
  closeSync(log)
  return child
}

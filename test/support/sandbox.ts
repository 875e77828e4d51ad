import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync, mkdtempSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { stringify } from 'yaml'
import { findElectronDist } from '../../src/cli/electron-runtime'
import type { AgentView } from '../../src/shared/agent'
import type { Reply } from '../../src/shared/core-protocol'
import { APP_ROOT, CLI } from './paths'
import { PROGRAMS, programFiles, programVariables } from './programs'
import { startScriptedModel, type ScriptedModel } from './scripted-model'
import { linkSystemPrograms } from './system-programs'

export interface Result {
  /** Null after a signal. */
  status: number | null
  stdout: string
  stderr: string
}

export interface RunOptions {
  cwd?: string
  /** Added to the sandbox's environment. */
  env?: Record<string, string>
  input?: string
}

type Files = Record<string, string>

const DESKTOP_VARIABLES = ['DISPLAY', 'XAUTHORITY', 'DBUS_SESSION_BUS_ADDRESS', 'WAYLAND_DISPLAY', 'XDG_RUNTIME_DIR']

/** With `desktop`, its programs can reach the caller's display and session bus, and can open the window. */
export async function createSandbox({ desktop = false } = {}): Promise<Sandbox> {
  const extraEnv = desktop ? await desktopEnv() : {}
  return new Sandbox(await startScriptedModel(), extraEnv)
}

/** A throwaway home, whose programs see nothing of the user's settings, logins or agent CLIs. */
export class Sandbox {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'muster-')))
  readonly home = join(this.root, 'home')
  readonly musterHome = join(this.home, '.muster')
  /** First on the PATH. */
  readonly bin = join(this.root, 'bin')
  readonly env: Record<string, string>
  /** The command line that runs `muster`. */
  cli = [process.execPath, CLI]
  /** May answer for `json` without starting the CLI. */
  shortcut = (_args: string[]): Promise<Reply | null> => Promise.resolve(null)

  constructor(
    readonly model: ScriptedModel,
    extraEnv: Record<string, string>,
  ) {
    const system = join(this.root, 'system')
    symlinkSync(process.env.MUSTER_TEST_SYSTEM ?? linkSystemPrograms(this.root), system)
    mkdirSync(this.bin)
    for (const [name, path] of Object.entries(PROGRAMS)) symlinkSync(path, join(this.bin, name))
    symlinkSync(process.execPath, join(this.bin, 'node'))
    this.env = {
      HOME: this.home,
      MUSTER_HOME: this.musterHome,
      PATH: `${this.bin}:${system}`,
      SHELL: '/bin/bash',
      TERM: 'xterm-256color',
      LANG: 'C.UTF-8',
      TMPDIR: join(this.root, 'tmp'),
      GIT_CONFIG_NOSYSTEM: '1',
      ...programVariables(model.url),
      ...extraEnv,
    }
    mkdirSync(join(this.root, 'tmp'))
    writeFiles(this.home, {
      // A login shell takes its PATH from /etc/profile.
      '.profile': `export PATH='${this.env.PATH}'\n`,
      '.gitconfig': '[user]\nname = Muster Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n',
      ...programFiles(model.url),
    })
  }

  /** Replaces Muster's config.yaml. */
  configure(config: object): void {
    mkdirSync(this.musterHome, { recursive: true, mode: 0o700 })
    writeFiles(this.musterHome, { 'config.yaml': stringify(config) })
  }

  /** A plain folder in the home. */
  folder(name: string, files: Files = {}): string {
    const path = join(this.home, name)
    mkdirSync(path, { recursive: true })
    writeFiles(path, files)
    return path
  }

  /** A repository with one commit on `main`. With `remote`, that is pushed to a bare `origin` at `<path>.git`. */
  repo(name = 'shop', { files = { 'README.md': `# ${name}\n` } as Files, remote = false } = {}): string {
    const path = this.folder(name)
    this.git(path, 'init')
    this.commit(path, files, 'First commit')
    if (remote) {
      this.git(path, 'init', '--bare', `${path}.git`)
      this.git(path, 'remote', 'add', 'origin', `${path}.git`)
      this.git(path, 'push', '--set-upstream', 'origin', 'main')
      this.git(path, 'remote', 'set-head', 'origin', 'main')
    }
    return path
  }

  /** Writes the files, commits every change and returns the commit. */
  commit(repo: string, files: Files, message = 'Change files'): string {
    writeFiles(repo, files)
    this.git(repo, 'add', '--all')
    this.git(repo, 'commit', '--quiet', '--message', message)
    return this.git(repo, 'rev-parse', 'HEAD')
  }

  git(cwd: string, ...args: string[]): string {
    return execFileSync('git', args, { cwd, env: this.env, encoding: 'utf8', stdio: 'pipe' }).trimEnd()
  }

  async run(file: string, args: string[], { cwd = this.home, env, input }: RunOptions = {}): Promise<Result> {
    const child = spawn(file, args, { cwd, env: { ...this.env, ...env } })
    // A program may end without reading its input.
    child.stdin.on('error', () => {}).end(input)
    const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')])
    return { status: child.exitCode, stdout, stderr }
  }

  muster(...args: string[]): Promise<Result> {
    return this.musterWith({}, ...args)
  }

  musterWith(options: RunOptions, ...args: string[]): Promise<Result> {
    const [file = '', ...first] = this.cli
    return this.run(file, [...first, ...args], options)
  }

  /** Runs `muster … --json`, which must succeed. */
  async json<Value = AgentView[]>(...args: string[]): Promise<Value> {
    const reply = await this.shortcut(args)
    if (reply?.failure) throw new Error(`The command failed: ${[...reply.notes, reply.failure.message].join('\n')}`)
    if (reply) return reply.value as Value
    const flagAt = args.includes('--') ? args.indexOf('--') : args.length
    return JSON.parse(outputOf(await this.muster(...args.toSpliced(flagAt, 0, '--json')))) as Value
  }

  async dispose(): Promise<void> {
    try {
      if (existsSync(this.musterHome)) outputOf(await this.muster('stop'))
    } finally {
      this.model.close()
      // A program that is just ending may still write there.
      await rm(this.root, { recursive: true, force: true, maxRetries: 10 })
    }
  }
}

/** The stdout of a command that must have succeeded. */
export function outputOf({ status, stdout, stderr }: Result): string {
  if (status !== 0) throw new Error(`The command ended with status ${status}: ${stderr}`)
  return stdout
}

export function writeFiles(folder: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), content)
  }
}

async function desktopEnv(): Promise<Record<string, string>> {
  const inherited = DESKTOP_VARIABLES.flatMap((name) => (process.env[name] ? [[name, process.env[name]] as const] : []))
  return { ...Object.fromEntries(inherited), ELECTRON_OVERRIDE_DIST_PATH: await electronDist() }
}

/** Resolved outside the sandbox, because the cache is in the real home. */
export function electronDist(): Promise<string> {
  return findElectronDist(APP_ROOT)
}

import { createHash } from 'node:crypto'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { createRequire } from 'node:module'
import { homedir } from 'node:os'
import { dirname, join, relative, resolve } from 'node:path'
import { gzipSync } from 'node:zlib'
import { z } from 'zod'
import { engines } from '../../../package.json'
import type { Environment } from '../../shared/core-protocol'
import { entryFile } from '../../shared/node/processes'
import { GREETING, REMOTE_APP, sshArguments, sshProblem } from '../../shared/node/ssh'
import type { HostReport } from '../../shared/remote'
import { oneLine, shellQuote } from '../../shared/text'
import { parseJson } from '../system/files'
import { run } from '../system/run'

const PROBE_LIMIT_MS = 30_000
const INSTALL_LIMIT_MS = 300_000
const MAX_OUTPUT = 1_000_000
const LEAST_NODE = engines.node.replace('>=', '')

export interface Address {
  name: string
  destination: string
  env: Environment
}

/** By path below `root`. */
function filesIn(root: string, ...folders: string[]): [string, Buffer][] {
  return folders
    .flatMap((folder) =>
      readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' }).map((name) => join(root, folder, name)),
    )
    .filter((path) => statSync(path).isFile() && !/(\.map|\.test\.js|\/\.sources)$/.test(path))
    .sort()
    .map((path) => [relative(root, path), readFileSync(path)])
}

function appFiles(): [string, Buffer][] {
  return filesIn(resolve(entryFile('cli'), '../../..'), 'out/main', 'resources/roles', 'resources/teams')
}

function nodePtyFiles(system: string): [string, Buffer][] {
  const manifest = createRequire(entryFile('cli')).resolve('node-pty/package.json')
  const root = dirname(manifest)
  if (!/^(linux|darwin)-(x64|arm64)$/.test(system)) throw new Error(`Muster does not run on ${system}.`)
  const files: [string, Buffer][] = [
    ['package.json', readFileSync(manifest)],
    ...filesIn(root, 'lib', `prebuilds/${system}`),
  ]
  return files.map(([path, bytes]) => [`node_modules/node-pty/${path}`, bytes])
}

let build: string | undefined

/** The same only for the same code. */
export function ownBuild(): string {
  return (build ??= appFiles()
    .reduce((hash, [, bytes]) => hash.update(bytes), createHash('sha256'))
    .digest('hex')
    .slice(0, 16))
}

/** The login shell there may be any, so all that needs syntax goes in on stdin. */
async function runThere(
  { destination, env }: Address,
  command: string,
  input: string,
  timeoutMs: number,
): Promise<string> {
  const options = { cwd: homedir(), env, input, timeoutMs, maxOutput: MAX_OUTPUT }
  const { exit, stdout, stderr } = await run('ssh', sshArguments(destination, command), options)
  if (exit === null) throw new Error(`${destination} did not answer within ${timeoutMs / 1000} seconds.`)
  if (exit !== 0) throw new Error(sshProblem(destination, stderr))
  return stdout
}

const nodeFacts = z.tuple([z.string().regex(/^\/[^\n]+$/), z.string().max(20), z.string().max(40)])

export type Probe = HostReport & { nodePath: string }

export async function probe(address: Address, programs: string[]): Promise<Probe> {
  // A version manager puts Node on the PATH of interactive shells only.
  const script = `
PATH=$("\${SHELL:-sh}" -ilc 'printf "\\nPATH=%s\\n" "$PATH"' </dev/null 2>/dev/null | sed -n 's/^PATH=//p'):$PATH
echo
echo "node: $(node -p 'JSON.stringify([process.execPath, process.versions.node, process.platform + "-" + process.arch])' </dev/null)"
echo "git: $(git --version)"
echo "build: $(cat "$HOME"/${REMOTE_APP}/build)"
for program in ${programs.map(shellQuote).join(' ')}; do command -v "$program" >/dev/null && echo "program: $program"; done
true`
  const lines = (await runThere(address, 'sh', script, PROBE_LIMIT_MS)).split('\n')
  const said = (key: string): string[] =>
    lines.flatMap((line) => (line.startsWith(`${key}: `) && line.slice(key.length + 2)) || [])
  const [nodePath, node, system] = parseJson(nodeFacts, said('node').at(-1) ?? null) ?? []
  const { name } = address
  if (!nodePath || !node || !system)
    throw new Error(`${name} has no Node on its login shell's PATH. Install Node ${LEAST_NODE} or later there.`)
  if (node.localeCompare(LEAST_NODE, 'en', { numeric: true }) < 0)
    throw new Error(`${name} has Node ${node}. Install Node ${LEAST_NODE} or later there.`)
  const git = /[\d.]+/.exec(said('git').at(-1) ?? '')?.[0]
  if (!git) throw new Error(`${name} has no git on its login shell's PATH. Install it there.`)
  const installed = said('build').at(-1)
  return {
    name,
    node: oneLine(node),
    nodePath,
    system: oneLine(system),
    git,
    programs: programs.filter((program) => said('program').includes(program)),
    muster: installed === ownBuild() ? 'matching' : installed ? 'other' : 'missing',
  }
}

// Runs there. The new folder takes the old one's place only once it is whole and its terminals load.
const UNPACK = `
const fs = require('fs'), { dirname, join } = require('path')
const app = join(require('os').homedir(), '${REMOTE_APP}'), fresh = app + '.' + process.pid
fs.mkdirSync(dirname(app), { recursive: true, mode: 0o700 })
try {
  for (const [path, bytes] of JSON.parse(require('zlib').gunzipSync(Buffer.from(packed, 'base64')))) {
    fs.mkdirSync(dirname(join(fresh, path)), { recursive: true })
    fs.writeFileSync(join(fresh, path), bytes, { encoding: 'latin1', mode: 0o755 })
  }
  require(join(fresh, 'node_modules/node-pty'))
  if (fs.existsSync(app)) fs.renameSync(app, fresh + '.old')
  fs.renameSync(fresh, app)
} catch (error) {
  console.error('Muster was not installed: ' + error.message.replaceAll('\\n', ' '))
  process.exitCode = 1
}
for (const rest of [fresh, fresh + '.old']) fs.rmSync(rest, { recursive: true, force: true })`

/** Copies this very build there, with no download. Agents that run there go on. */
export async function install(address: Address, { nodePath, system }: Probe): Promise<void> {
  const link = `#!/bin/sh
[ -x ${shellQuote(nodePath)} ] || exit 127
echo ${GREETING}${ownBuild()}
exec ${shellQuote(nodePath)} "$HOME"/${REMOTE_APP}/out/main/cli.cjs link "$1"
`
  const written = Object.entries({ link, build: ownBuild() }).map(([path, text]) => [path, Buffer.from(text)] as const)
  const files = [...appFiles(), ...nodePtyFiles(system), ...written].map(([path, bytes]) => [
    path,
    bytes.toString('latin1'),
  ])
  const packed = gzipSync(JSON.stringify(files)).toString('base64')
  await runThere(address, `${shellQuote(nodePath)} -`, `const packed = '${packed}'${UNPACK}`, INSTALL_LIMIT_MS)
}

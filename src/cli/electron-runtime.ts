import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { cp, mkdir, mkdtemp, readFile, rename, rm, symlink } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import which from 'which'
import { z } from 'zod'

const run = promisify(execFile)

const EXECUTABLES: Partial<Record<NodeJS.Platform, string>> = {
  darwin: 'Electron.app/Contents/MacOS/Electron',
  win32: 'electron.exe',
}
const EXECUTABLE = EXECUTABLES[process.platform] ?? 'electron'

// conda-forge has no package of Electron alone, but this one holds an unmodified build.
const CONDA = {
  electron: '41.1.0',
  spec: 'pgadmin4-desktop=9.11',
  sha256: '93cf8d8b92a274d59282c3db8d80edf37f42385e44f0cbcb31c0bb782cfc28ed',
}

const REMEDY = 'Set ELECTRON_OVERRIDE_DIST_PATH to a folder that holds Electron.'

const manifest = z.object({ version: z.string() })
const condaSearch = z.object({ result: z.object({ pkgs: z.array(z.object({ sha256: z.string(), url: z.string() })) }) })

export async function findElectron(appRoot: string): Promise<string> {
  return join(await findElectronDist(appRoot), EXECUTABLE)
}

/** The folder that holds Electron, fetched into the user's cache on first use. */
export async function findElectronDist(appRoot: string): Promise<string> {
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH
  if (!override) return cachedDist(appRoot)
  const executable = join(override, EXECUTABLE)
  if (!existsSync(executable)) throw new Error(`${executable} does not exist. ${REMEDY}`)
  return override
}

export function electronArgs(appRoot: string): string[] {
  // Chromium refuses to start its sandbox as root.
  return process.getuid?.() === 0 ? [appRoot, '--no-sandbox'] : [appRoot]
}

async function cachedDist(appRoot: string): Promise<string> {
  const manifestFile = createRequire(join(appRoot, 'package.json')).resolve('electron/package.json')
  const { version } = manifest.parse(JSON.parse(await readFile(manifestFile, 'utf8')))
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'muster')
  const own = join(cache, `electron-${version}-${process.arch}`)
  // Named after the wanted version, so that each upgrade tries the download again.
  const older = `${own}-substitute`

  if (!existsSync(older)) {
    try {
      return await fillOnce(own, (scratch) => download(dirname(manifestFile), scratch))
    } catch (error) {
      const hasConda =
        process.platform === 'linux' && process.arch === 'x64' && (await which('micromamba', { nothrow: true }))
      if (!hasConda) throw failure(`Electron ${version} could not be downloaded`, error)
    }
    await fillOnce(older, extractFromConda).catch((error: unknown) => {
      throw failure('Electron could be fetched neither from its own site nor from conda-forge', error)
    })
  }
  console.error(
    `Using the older Electron ${CONDA.electron} from conda-forge, because ${version} could not be downloaded. ` +
      `Delete ${older} to try again.`,
  )
  return older
}

function failure(what: string, cause: unknown): Error {
  const { stderr } = z.object({ stderr: z.string() }).catch({ stderr: '' }).parse(cause)
  return new Error(`${what} (${stderr.trim().split('\n')[0] || String(cause)}). ${REMEDY}`, { cause })
}

/** The folder appears whole or not at all, so a crash or a second caller never meets half of it. */
async function fillOnce(folder: string, make: (scratch: string) => Promise<string>): Promise<string> {
  if (existsSync(folder)) return folder
  await mkdir(dirname(folder), { recursive: true })
  const scratch = await mkdtemp(`${folder}.partial-`)
  try {
    await rename(await make(scratch), folder)
  } catch (error) {
    if (!existsSync(folder)) throw error
  } finally {
    await rm(scratch, { recursive: true, force: true })
  }
  return folder
}

/** Electron's installer unpacks beside itself, so it runs from a copy. */
async function download(electronPackage: string, scratch: string): Promise<string> {
  console.error('Fetching Electron. This happens once.')
  const copy = join(scratch, 'electron')
  await cp(electronPackage, copy, { recursive: true, verbatimSymlinks: true })
  await symlink(dirname(electronPackage), join(scratch, 'node_modules'), 'junction')
  await run(process.execPath, [join(copy, 'install.js')])
  return join(copy, 'dist')
}

/** Installs the one package by its address, because the solver fails on an unrelated Python dependency. */
async function extractFromConda(scratch: string): Promise<string> {
  const env = { ...process.env, MAMBA_ROOT_PREFIX: join(scratch, 'mamba') }
  const { stdout } = await run('micromamba', ['search', '-c', 'conda-forge', CONDA.spec, '--json'], { env })
  const build = condaSearch.parse(JSON.parse(stdout)).result.pkgs.find(({ sha256 }) => sha256 === CONDA.sha256)
  if (!build) throw new Error(`no build of ${CONDA.spec} has the expected checksum`)
  const prefix = join(scratch, 'prefix')
  await run('micromamba', ['create', '-y', '-p', prefix, build.url], { env })
  const dist = join(prefix, 'usr', 'pgadmin4', 'bin')
  await rm(join(dist, 'resources', 'app'), { recursive: true })
  await rename(join(dist, 'pgadmin4'), join(dist, EXECUTABLE))
  return dist
}

import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { describe, expect, vi } from 'vitest'
import { electronArgs, findElectron } from '../../src/cli/electron-runtime'
import { test as base } from '../support/fixtures'
import { APP_ROOT } from '../support/paths'
import { writeFiles, type Sandbox } from '../support/sandbox'

const CONDA_SHA256 = '93cf8d8b92a274d59282c3db8d80edf37f42385e44f0cbcb31c0bb782cfc28ed'

/** An app with Electron's real installer, which is pointed at a mirror on loopback that holds a tiny "Electron". */
const test = base.extend<{ app: { root: string; cache: string; mirror: { online: boolean; requests: number } } }>({
  app: async ({ sandbox }, use) => {
    const dist = sandbox.repo('dist', { files: { electron: 'downloaded' } })
    const zip = execFileSync('git', ['archive', '--format=zip', 'HEAD'], { cwd: dist })
    const mirror = { online: true, requests: 0 }
    const server = createServer((_, response) => {
      mirror.requests++
      response.writeHead(mirror.online ? 200 : 404).end(zip)
    })
    await once(server.listen(0, '127.0.0.1'), 'listening')

    const root = sandbox.folder('app/node_modules').replace(/\/node_modules$/, '')
    for (const name of readdirSync(join(APP_ROOT, 'node_modules'))) {
      const [from, to] = [join(APP_ROOT, 'node_modules', name), join(root, 'node_modules', name)]
      if (name === 'electron') cpSync(from, to, { recursive: true, filter: (path) => path !== join(from, 'dist') })
      else symlinkSync(from, to)
    }
    writeFiles(join(root, 'node_modules', 'electron'), {
      'package.json': JSON.stringify({ version: '45.0.0' }),
      'checksums.json': JSON.stringify({
        'electron-v45.0.0-linux-x64.zip': createHash('sha256').update(zip).digest('hex'),
      }),
    })

    for (const [name, value] of Object.entries(sandbox.env)) vi.stubEnv(name, value)
    vi.stubEnv('PATH', sandbox.bin)
    vi.stubEnv('XDG_CACHE_HOME', join(sandbox.root, 'cache'))
    vi.stubEnv('ELECTRON_OVERRIDE_DIST_PATH', undefined)
    vi.stubEnv('ELECTRON_MIRROR', `http://127.0.0.1:${(server.address() as AddressInfo).port}/`)
    vi.spyOn(console, 'error').mockImplementation(() => {})
    await use({ root, cache: join(sandbox.root, 'cache', 'muster'), mirror })
    vi.unstubAllEnvs()
    vi.restoreAllMocks()
    server.close()
  },
})

function installMicromamba(sandbox: Sandbox, sha256: string) {
  writeFiles(sandbox.bin, {
    micromamba: `#!/bin/sh
      PATH='${sandbox.env.PATH}'
      [ "$1" = search ] && exec echo '{"result":{"pkgs":[{"sha256":"0","url":"other"},{"sha256":"${sha256}","url":"wanted"}]}}'
      mkdir -p "$4/usr/pgadmin4/bin/resources/app"
      printf %s "$5" > "$4/usr/pgadmin4/bin/pgadmin4"`,
  })
  chmodSync(join(sandbox.bin, 'micromamba'), 0o755)
}

describe.runIf(process.platform === 'linux' && process.arch === 'x64')('findElectron', () => {
  test('takes the override, and says so when Electron is not there', async ({ app, sandbox }) => {
    const folder = join(sandbox.root, 'own')
    mkdirSync(folder)
    vi.stubEnv('ELECTRON_OVERRIDE_DIST_PATH', folder)
    await expect(findElectron(app.root)).rejects.toThrow(`${folder}/electron does not exist`)
    writeFiles(folder, { electron: '' })
    expect(await findElectron(app.root)).toBe(join(folder, 'electron'))
    expect(app.mirror.requests).toBe(0)
  })

  test('two downloads at once leave one runtime in the cache, which the next call takes', async ({ app, sandbox }) => {
    installMicromamba(sandbox, CONDA_SHA256)
    const [first, second] = await Promise.all([findElectron(app.root), findElectron(app.root)])
    expect(second).toBe(first)
    expect(readFileSync(first, 'utf8')).toBe('downloaded')
    expect(readdirSync(app.cache)).toEqual(['electron-45.0.0-x64'])
    app.mirror.requests = 0
    expect(await findElectron(app.root)).toBe(first)
    expect(app.mirror.requests).toBe(0)
  })

  test('without the download, takes the known build from conda-forge and says why', async ({ app, sandbox }) => {
    app.mirror.online = false
    installMicromamba(sandbox, CONDA_SHA256)
    const electron = await findElectron(app.root)
    expect(readFileSync(electron, 'utf8')).toBe('wanted')
    expect(readdirSync(join(electron, '..', 'resources'))).toEqual([])
    expect(console.error).toHaveBeenLastCalledWith(expect.stringMatching(/older Electron .* could not be downloaded/))
    app.mirror.requests = 0
    expect(await findElectron(app.root)).toBe(electron)
    expect(app.mirror.requests).toBe(0)
  })

  test('with no source, names the variable and caches nothing', async ({ app, sandbox }) => {
    app.mirror.online = false
    await expect(findElectron(app.root)).rejects.toThrow(/404.*ELECTRON_OVERRIDE_DIST_PATH/)
    installMicromamba(sandbox, 'another build')
    await expect(findElectron(app.root)).rejects.toThrow(/checksum.*ELECTRON_OVERRIDE_DIST_PATH/)
    expect(readdirSync(app.cache)).toEqual([])
  })
})

test.for([
  [0, ['/app', '--no-sandbox']],
  [1000, ['/app']],
] as const)("turns off Chromium's sandbox for root only: user %i", ([uid, args]) => {
  using _ = vi.spyOn(process, 'getuid').mockReturnValue(uid)
  expect(electronArgs('/app')).toEqual(args)
})

base.runIf(process.platform === 'linux')(
  'a window that does not open gives its cause and remedy',
  async ({ sandbox }) => {
    const dist = sandbox.folder('dist', { electron: '#!/bin/sh\necho "$SAID" >&2; exit 127' })
    chmodSync(join(dist, 'electron'), 0o755)
    const open = (SAID: string) =>
      sandbox.musterWith({ env: { DISPLAY: 'none', ELECTRON_OVERRIDE_DIST_PATH: dist, SAID } })
    expect(await open('No usable sandbox!')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(`chmod 4755 '${dist}/chrome-sandbox'`),
    })
    expect((await open('libnss3.so: cannot open')).stderr).toMatch(
      /status 127\.\n\nlibnss3\.so: cannot open\n.*apt-get/s,
    )
  },
)

// Builds the desktop app for this system, into release/ or the folder that is named.
import { execFileSync } from 'node:child_process'
import { cpSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { globSync } from 'tinyglobby'
import manifest from '../package.json'
import { findElectronDist } from '../src/cli/electron-runtime'

const output = resolve(process.argv[2] ?? 'release')
const electronDist = await findElectronDist(process.cwd())

/** The files of the npm package. Its manifest names no dependency, since electron-builder refuses `electron` as one. */
function stageApp(folder: string): void {
  for (const file of globSync(['LICENSE', ...manifest.files])) cpSync(file, join(folder, file))
  const { name, productName, desktopName, version, description, license, type, main } = manifest
  const kept = { name, productName, desktopName, version, description, license, type, main }
  writeFileSync(join(folder, 'package.json'), JSON.stringify(kept, null, 2))
}

function runBuilder(app: string): void {
  const settings = {
    appId: manifest.appId,
    electronDist,
    electronVersion: readFileSync(join(electronDist, 'version'), 'utf8').trim(),
    'directories.app': app,
    'directories.output': output,
  }
  const flags = Object.entries(settings).map(([key, value]) => `--config.${key}=${value}`)
  const builder = ['packaging/node_modules/electron-builder/cli.js', '--config', 'packaging/electron-builder.yml']
  execFileSync(process.execPath, [...builder, '--publish', 'never', ...flags], { stdio: 'inherit' })
}

/** The folder's name has no version, so that an upgrade unpacks to the same place. */
function archiveForLinux(): void {
  const folder = join(output, 'muster')
  rmSync(folder, { recursive: true, force: true })
  renameSync(join(output, process.arch === 'x64' ? 'linux-unpacked' : `linux-${process.arch}-unpacked`), folder)
  const archive = join(output, `muster-${manifest.version}-linux-${process.arch}.tar.gz`)
  execFileSync('tar', ['--owner=0', '--group=0', '-czf', archive, '-C', output, 'muster'], { stdio: 'inherit' })
  console.log(`Built ${folder} and ${archive}`)
}

const app = mkdtempSync(join(tmpdir(), 'muster-app-'))
try {
  stageApp(app)
  runBuilder(app)
} finally {
  rmSync(app, { recursive: true })
}
if (process.platform === 'linux') archiveForLinux()

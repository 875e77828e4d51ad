// Set-up that must work before node_modules exists, so it is plain JavaScript. Each step skips what is up to date.
import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

process.chdir(join(import.meta.dirname, '..'))

/**
 * Runs a command in the foreground, and ends this process if it fails.
 * @param {string} command
 * @param {string[]} args
 */
export function run(command, ...args) {
  // Ctrl+C reaches the command too. Wait for it to clean up, rather than hand back the prompt first.
  const ignore = () => {}
  process.on('SIGINT', ignore)
  const { status, error } = spawnSync(command, args, { stdio: 'inherit' })
  process.off('SIGINT', ignore)
  if (error) console.error(error.message)
  if (status !== 0) process.exit(status ?? 1)
}

/**
 * Installs what the lock file in that folder names.
 * @param {string} root
 */
export function installPackages(root) {
  if (!packagesAreCurrent(root))
    npm('ci', '--global=false', '--prefix', root, '--include=dev', '--no-audit', '--no-fund')
}

/** Installs the npm packages and builds the app. */
export function prepareApp() {
  installPackages('.')
  // Every build empties this folder, so the stamp cannot outlive the files that it describes.
  const stamp = 'out/main/.sources'
  const digest = sourceDigest()
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) return
  npm('run', 'build')
  writeFileSync(stamp, digest)
}

/** @param {string[]} args */
function npm(...args) {
  // On Windows, npm is a batch file.
  if (process.platform === 'win32') run('cmd', '/c', 'npm', ...args)
  else run('npm', ...args)
}

/** @param {string} root */
function packagesAreCurrent(root) {
  // npm writes this last, so an install that was cut short lacks it.
  if (!existsSync(join(root, 'node_modules/.package-lock.json'))) return false
  /** @type {Record<string, { version: string, optional?: boolean }>} */
  const wanted = JSON.parse(readFileSync(join(root, 'package-lock.json'), 'utf8')).packages
  return Object.entries(wanted).every(([folder, { version, optional }]) => {
    if (!folder.startsWith('node_modules/')) return true
    const manifest = join(root, folder, 'package.json')
    return existsSync(manifest) ? JSON.parse(readFileSync(manifest, 'utf8')).version === version : optional
  })
}

function sourceDigest() {
  const sources = ['src', 'resources']
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)))
  const hash = createHash('sha256')
  for (const path of [...sources, 'package.json', 'package-lock.json', 'electron.vite.config.ts', 'tsconfig.json']) {
    if (statSync(path).isFile()) hash.update(path).update(readFileSync(path))
  }
  return hash.digest('hex')
}

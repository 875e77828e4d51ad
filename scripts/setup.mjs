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

/** Installs the npm packages and builds the app. */
export function prepareApp() {
  if (!packagesAreCurrent()) npm('ci', '--include=dev', '--no-audit', '--no-fund')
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

function packagesAreCurrent() {
  const record = 'node_modules/.package-lock.json'
  if (!existsSync(record)) return false
  const installed = packagesIn(record)
  return Object.entries(packagesIn('package-lock.json')).every(
    ([path, { version, optional }]) =>
      path === '' || (installed[path] ? installed[path].version === version : optional),
  )
}

/**
 * @param {string} lockFile
 * @returns {Record<string, { version: string, optional?: boolean }>}
 */
function packagesIn(lockFile) {
  return JSON.parse(readFileSync(lockFile, 'utf8')).packages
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

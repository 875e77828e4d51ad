// npm runs this before it packs or links Muster, which is also how it installs from a git URL.
import { existsSync, lstatSync, readdirSync, realpathSync, renameSync, unlinkSync } from 'node:fs'
import { join } from 'node:path'
import { prepareApp } from './setup.mjs'

/**
 * For a git URL, npm runs a second `npm install` in a temporary clone, which inherits `--global`. That one sets aside
 * the folder that the first is filling, and links to the clone in its place, so the command would lead nowhere.
 */
function undoLinkToClone() {
  const { _PACOTE_NO_PREPARE_: isForGitUrl, npm_config_global_prefix: prefix } = process.env
  if (!isForGitUrl || !prefix) return
  const modules = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules')
  const link = join(modules, 'muster')
  if (!existsSync(link) || !lstatSync(link).isSymbolicLink() || realpathSync(link) !== realpathSync('.')) return
  const aside = readdirSync(modules).find((name) => /^\.muster-\w{8}$/.test(name))
  if (!aside) return
  unlinkSync(link)
  renameSync(join(modules, aside), link)
}

undoLinkToClone()
// After `npm ci` the build is left to whatever needs it. That may be prepareApp itself, which runs `npm ci`.
if (process.env.npm_command !== 'ci') prepareApp()

import { execFile } from 'node:child_process'
import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'

const DESKTOP_FILE = 'muster.desktop'
const LINK_TYPE = 'x-scheme-handler/muster'

export function findLink(argv: string[]): string | undefined {
  return argv.find((word) => /^muster:/i.test(word))
}

/** Any web page can hold a link, so it names an agent and carries nothing else. */
export function agentOfLink(link: string): string | null {
  return /^muster:\/\/agent\/([\w.@-]{1,200})\/?$/i.exec(link)?.[1] ?? null
}

/** Only the packaged app is `listed` among the desktop's programs. The others are started with `muster`. */
export function desktopEntry(command: string[], icon: string, listed = false): string {
  // Quoted for the Exec key, whose backslashes are then doubled like those of any value.
  const quote = (word: string): string =>
    `"${word.replace(/["`$\\]/g, '\\$&')}"`.replaceAll('\\', '\\\\').replaceAll('%', '%%')
  // xdg-open takes quotes literally, so plain words go without.
  const words = command.map((word) => (/^[\w./@+-]+$/.test(word) ? word : quote(word)))
  return `[Desktop Entry]
Type=Application
Name=Muster
Icon=${icon}
Exec=${words.join(' ')} %u
MimeType=${LINK_TYPE};
Categories=Development;
NoDisplay=${!listed}
`
}

/** A Linux desktop knows an app only by its entry. An unchanged one is left alone, with the user's choice of handler. */
export async function installDesktopEntry(entry: string): Promise<void> {
  const folder = join(process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'applications')
  const file = join(folder, DESKTOP_FILE)
  if ((await readFile(file, 'utf8').catch(() => null)) === entry) return
  await mkdir(folder, { recursive: true })
  await writeFile(file, entry)
  await promisify(execFile)('xdg-mime', ['default', DESKTOP_FILE, LINK_TYPE])
}

import { protocol } from 'electron'
import { join } from 'node:path'

const SCHEME = 'muster-page'
const FOLDER = join(__dirname, '../renderer')

export const PAGE_URL = `${SCHEME}://window/index.html`

/** Must come before the app is ready. The page has a scheme because Chromium keeps no compiled code for `file:`. */
export function declarePageScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
  ])
}

export function servePageFiles(): void {
  // Its successor, `handle`, loads Node's fetch, which adds a tenth to the start.
  protocol.registerFileProtocol(SCHEME, ({ url }, respond) =>
    // A parsed path has no "..", and it is not decoded, so it stays in the folder.
    respond(join(FOLDER, new URL(url).pathname)),
  )
}

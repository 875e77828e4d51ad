import { protocol } from 'electron'
import { readFile } from 'node:fs'
import { extname, join } from 'node:path'

const SCHEME = 'muster-page'
const FOLDER = join(__dirname, '../renderer')
// Chromium would load the system's whole list of types to find that of a font.
const TYPES: Record<string, string> = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css' }
const FILE_NOT_FOUND = -6

export const PAGE_URL = `${SCHEME}://window/index.html`

/** Must come before the app is ready. The page has a scheme because Chromium keeps no compiled code for `file:`. */
export function declarePageScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
  ])
}

export function servePageFiles(): void {
  // Its successor, `handle`, loads Node's fetch, which adds a tenth to the start.
  protocol.registerBufferProtocol(SCHEME, ({ url }, respond) => {
    // A parsed path has no "..", and it is not decoded, so it stays in the folder.
    const file = join(FOLDER, new URL(url).pathname)
    readFile(file, (error, data) =>
      respond(error ? { error: FILE_NOT_FOUND } : { data, mimeType: TYPES[extname(file)] }),
    )
  })
}

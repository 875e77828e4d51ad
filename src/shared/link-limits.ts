import type { Terminal } from '@xterm/headless'

const MAX_LINKS = 5000
const MAX_LINK_LENGTH = 8192

/** Not part of xterm.js's public API. The screen's tests cover each member. */
interface LinkService {
  registerLink(link: { id?: string; uri: string }): number
  /** Oldest first. A link goes with the last of its rows' markers. */
  _dataByLinkId: Map<number, { lines: { dispose(): void }[] }>
}

/** xterm.js keeps each OSC 8 link until its row scrolls away, so redrawing one in place would fill the memory. */
export function limitLinks(terminal: Pick<Terminal, 'buffer'>): void {
  const service = (terminal as typeof terminal & { _core: { _oscLinkService: LinkService } })._core._oscLinkService
  const register = service.registerLink.bind(service)
  service.registerLink = ({ id, uri }) => {
    if (uri.length + (id?.length ?? 0) > MAX_LINK_LENGTH) return 0
    const { baseY, cursorY } = terminal.buffer.active
    // With an id, a link that is drawn again is the same one, and pushes no other out.
    const number = register({ id: id ?? `row ${baseY + cursorY}`, uri })
    if (service._dataByLinkId.size > MAX_LINKS) {
      const [oldest] = service._dataByLinkId.values()
      for (const marker of oldest?.lines.slice() ?? []) marker.dispose()
    }
    return number
  }
}

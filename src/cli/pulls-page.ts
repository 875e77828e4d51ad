import { describePull, groupPulls, PULL_GROUP_LABELS, type PullView } from '../shared/pulls'
import { formatAge } from '../shared/text'

const STYLE = `
:root { color-scheme: light dark; --muted: light-dark(#62666d, #9a9ea6); --line: light-dark(#e4e5e8, #2a2c31) }
body { font: 14px/1.5 system-ui, sans-serif; max-width: 860px; margin: 40px auto; padding: 0 20px }
h1 { font-size: 20px; margin: 0 } h2 { font-size: 13px; margin: 28px 0 4px }
ul { list-style: none; margin: 0; padding: 0 } li { padding: 10px 0; border-top: 1px solid var(--line) }
a { color: inherit; font-weight: 600; text-decoration: none } a:hover { text-decoration: underline }
p { margin: 0; color: var(--muted); overflow-wrap: anywhere }
.ready { color: light-dark(#17753a, #58c77b) } .needs-you { color: light-dark(#935400, #f0b04a) }`

function escaped(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)
}

function item(pull: PullView, now: number): string {
  const facts = [
    `${pull.repository}#${pull.number}`,
    pull.agent ?? [],
    describePull(pull),
    formatAge(pull.createdAt, now),
  ]
  const stale = pull.staleSince ? ` (as of ${new Date(pull.staleSince).toLocaleString()})` : ''
  return `<li><a href="${escaped(pull.url)}">${escaped(pull.title)}</a>
<p>${escaped(pull.reason + stale)}</p><p>${escaped(facts.flat().join(' · '))}</p></li>`
}

/** It loads nothing and runs nothing. */
export function pullsPage(pulls: PullView[], notes: string[]): string {
  const now = Date.now()
  const sections = groupPulls(pulls).map(
    ({ group, pulls: own }) =>
      `<h2 class="${group}">${PULL_GROUP_LABELS[group]} · ${own.length}</h2>\n<ul>${own.map((pull) => item(pull, now)).join('\n')}</ul>`,
  )
  return `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Pull requests</title><style>${STYLE}</style>
<h1>Pull requests</h1>${[new Date(now).toLocaleString(), ...notes].map((line) => `<p>${escaped(line)}</p>`).join('')}
${sections.join('\n') || '<h2>No PRs</h2>'}
</html>`
}

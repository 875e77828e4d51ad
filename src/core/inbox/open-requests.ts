import type { Fact, FactOf } from '../attention/facts'
import { essence } from '../prompts/text'

/** The facts that say what the open dialog is. */
interface Reports {
  status?: FactOf<'status'>
  screen?: FactOf<'screen'>
}

const KEPT = 50
// All that Claude Code reports of a command that is too long for its dialog.
const UNSHOWN = 'permission prompt'
const LONG = 1000
// Reports leave out the agent's own folder, and may shorten others.
const FOLDERS = /(?<![^\s"'=:])[^\s"'=:]*\//g
const CUT = /\[?….*/s

/** Whether a dialog that is reported with this text can be about that request. */
function fits({ line, isHint }: FactOf<'request'>, text: string): boolean {
  const [expected = '', reported = ''] = [line, text].map((each) => essence(each.replace(FOLDERS, '')))
  if (isHint) return reported.toLowerCase().includes(expected.toLowerCase())
  if (!CUT.test(text)) return reported === expected
  // The cut may have fallen in a path, so the last word does not count.
  return expected.startsWith(
    essence(
      text
        .replace(CUT, '')
        .replace(/\s\S*$/, '')
        .replace(FOLDERS, ''),
    ),
  )
}

/** The tool calls that a dialog may be about. No program says which one it shows, so its report has to tell. */
export class OpenRequests {
  private open: FactOf<'request'>[] = []

  /** Those that fit the dialog, oldest first. */
  behind({ status, screen }: Reports): FactOf<'request'>[] {
    const text = status?.state === 'blocked' && (screen?.text || status.text)
    if (text === UNSHOWN) return this.open.some(({ line }) => line.length > LONG) ? this.open : []
    return text ? this.open.filter((request) => fits(request, text)) : []
  }

  learn(fact: Fact, before: Reports): void {
    const drop = (isOver: (request: FactOf<'request'>) => boolean): void => {
      this.open = this.open.filter((request) => !isOver(request))
    }
    if (fact.kind === 'request') this.open = [...this.open, fact].slice(-KEPT)
    else if (fact.kind === 'settled') drop(({ call }) => call === fact.call)
    else if (fact.kind === 'launching') this.open = []
    else if (fact.kind === 'reply') drop(({ call, bySubagent }) => !call && !bySubagent)
    else if (fact.kind === 'turn' && fact.phase === 'interrupted') drop(({ call }) => call !== undefined)
    else if (fact.kind === 'status') {
      // Where no record says that a call is over, the end of its dialog does. If several fit, none can be trusted.
      const over = fact.state === 'idle' && before.status ? this.open : this.behind(before)
      drop((request) => !request.call && over.includes(request))
    }
  }
}

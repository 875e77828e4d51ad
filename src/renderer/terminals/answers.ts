import type { IFunctionIdentifier, IParser } from '@xterm/xterm'

// Device attributes, status reports, mode requests, window reports, and DECSET, since ?1004 reports the focus.
const CSI_QUERIES: IFunctionIdentifier[] = [
  { final: 'c' },
  { prefix: '>', final: 'c' },
  { final: 'n' },
  { prefix: '?', final: 'n' },
  { intermediates: '$', final: 'p' },
  { prefix: '?', intermediates: '$', final: 'p' },
  { final: 't' },
  { prefix: '?', final: 'h' },
]
const COLOR_OSCS = [4, 10, 11, 12]

/**
 * The pty host answers queries, and xterm.js has no switch to keep it from answering too. It answers in the task in
 * which it parses, and no key comes in that task. Gives a function that tells whether data sent now is an answer.
 */
export function detectAnswers(parser: IParser): () => boolean {
  let answering = false
  const mark = (): boolean => {
    if (!answering) queueMicrotask(() => (answering = false))
    answering = true
    // The sequence still takes effect: one OSC can both set a colour and ask for another.
    return false
  }
  for (const query of CSI_QUERIES) parser.registerCsiHandler(query, mark)
  for (const code of COLOR_OSCS) parser.registerOscHandler(code, mark)
  parser.registerDcsHandler({ intermediates: '$', final: 'q' }, mark)
  return () => answering
}

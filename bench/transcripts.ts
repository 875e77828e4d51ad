export const HISTORY_TITLE = 'A long conversation'

// One short turn of Claude Code takes about 160 kB, mostly copies of its system prompt in a few long lines.
const BLOB = { type: 'api-request-blob', text: 'Instructions that every request repeats. '.repeat(1000) }
const BLOBS_A_TURN = 4

/** Finished turns of about that size. Only the last one gives the title, so a reader that shows it has read it all. */
export function history(megabytes: number): string {
  let text = ''
  for (let turn = 0; text.length < megabytes * 1e6; turn++) text += turnText(turn, 'Under way')
  return text + turnText(-1, HISTORY_TITLE)
}

function turnText(turn: number, aiTitle: string): string {
  const timestamp = new Date().toISOString()
  const reply = {
    id: `msg_${turn}`,
    model: 'claude-opus-5-6',
    stop_reason: 'end_turn',
    content: [{ type: 'text', text: 'Done.' }],
    usage: { input_tokens: 100, output_tokens: 20, cache_read_input_tokens: 1000, cache_creation_input_tokens: 200 },
  }
  const records = [
    { type: 'user', timestamp, origin: { kind: 'human' }, message: { role: 'user', content: 'Go on' } },
    ...Array.from({ length: BLOBS_A_TURN }, () => BLOB),
    { type: 'ai-title', aiTitle },
    { type: 'assistant', timestamp, message: reply },
    { type: 'system', timestamp, subtype: 'turn_duration', durationMs: 1000 },
  ]
  return records.map((record) => `${JSON.stringify(record)}\n`).join('')
}

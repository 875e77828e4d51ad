/** One step in an agent's history. `reaction` is a prompt that Muster sent by rule. */
export interface TimelineEntry {
  at: string | null
  kind: 'prompt' | 'reaction' | 'reply' | 'tool' | 'subagent' | 'result' | 'event' | 'commit' | 'pr'
  text: string
}

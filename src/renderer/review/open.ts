import type { AgentView } from '../../shared/agent'
import { bridge, call } from '../bridge'
import { report } from '../state/store'

export async function openInEditor({ name }: AgentView, at?: { file: string; line?: number }): Promise<void> {
  report(await call('edit', { agent: name, ...at }))
}

export async function openDevServer({ name }: AgentView): Promise<void> {
  const url = report(await call('dev-server', { agent: name }))
  if (url) bridge.openLink(url)
}

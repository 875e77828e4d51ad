import type { AgentView } from '../../shared/agent'

export function openInEditor(_agent: AgentView): void {}

export function openDevServer(_agent: AgentView): void {}

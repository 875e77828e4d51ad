import { stageOf, type Output, type Task } from './task'
import { folderOf, type Stage, type Team } from './team'

export function joinedOutput(parts: Output[]): string {
  return parts.length === 1
    ? (parts[0]?.text ?? '')
    : parts.map(({ role, text }) => `# From the ${role}\n\n${text}`).join('\n\n')
}

export function extensionOf({ schema, role }: Stage): string {
  return schema && role.length === 1 ? 'json' : 'md'
}

/** The stage whose output stands for the task now: the last one that it has passed. */
export function lastPassed(team: Team, task: Task): Stage | undefined {
  const place = team.stages.findIndex(({ name }) => name === task.stage)
  const passed = team.stages.slice(0, task.state === 'done' || task.state === 'approval' ? place + 1 : place)
  return stageOf(team, task) && passed.findLast(({ name }) => task.outputs.has(name))
}

/** A task is one file in one folder of the queue. */
export function placeOf(team: Team, task: Task): string | null {
  if (task.state === 'cancelled') return null
  // A file that cannot be read stays where its author can mend it.
  if (task.fault) return `incoming/${task.file}`
  if (task.state === 'question' || task.state === 'blocked')
    return `${task.state === 'question' ? 'questions' : 'blocked'}/${task.id}.md`
  const stage = lastPassed(team, task)
  return stage ? `${folderOf(stage)}/${task.id}.${extensionOf(stage)}` : `incoming/${task.file}`
}

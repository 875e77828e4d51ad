import { extname } from 'node:path'
import { stageOf, type Output, type Task } from './task'
import { folderOf, type Stage, type Team } from './team'

export function joinedOutput(parts: Output[]): string {
  return parts.length === 1
    ? (parts[0]?.text ?? '')
    : parts.map(({ role, text }) => `# From the ${role}\n\n${text}`).join('\n\n')
}

export function withFinalNewline(text: string): string {
  return text.endsWith('\n') ? text : `${text}\n`
}

function extensionOf({ schema, role }: Stage): string {
  return schema && role.length === 1 ? 'json' : 'md'
}

/** The stage whose output stands for the task now: the last one that it has passed. */
function lastPassed(team: Team, task: Task): Stage | undefined {
  const place = team.stages.findIndex(({ name }) => name === task.stage)
  const passed = team.stages.slice(0, task.state === 'done' || task.state === 'approval' ? place + 1 : place)
  return stageOf(team, task) && passed.findLast(({ name }) => task.outputs.has(name))
}

/** A task is one file in one folder of the queue. */
export function placeOf(team: Team, task: Task): string | null {
  if (task.state === 'cancelled') return null
  if (task.isIncoming) return `incoming/${task.file}`
  if (task.state === 'question' || task.state === 'blocked')
    return `${task.state === 'question' ? 'questions' : 'blocked'}/${task.id}.md`
  const stage = lastPassed(team, task)
  return stage ? `${folderOf(stage)}/${task.id}.${extensionOf(stage)}` : recordOf(task)
}

export function recordOf({ id, file }: Task): string {
  return `tasks/${id}/task${extname(file)}`
}

export function outputOf(team: Team, task: Task): string {
  return withFinalNewline(joinedOutput(task.outputs.get(lastPassed(team, task)?.name ?? '') ?? []))
}

/** The text of each file that a task has in the queue, by its place. */
export function filesOf({ team, project }: { team: Team; project: string }, task: Task): Map<string, string> {
  const files = new Map([[recordOf(task), task.text]])
  for (const stage of team.stages) {
    const parts = task.outputs.get(stage.name)
    if (parts) files.set(`tasks/${task.id}/${stage.name}.${extensionOf(stage)}`, withFinalNewline(joinedOutput(parts)))
  }
  const place = placeOf(team, task)
  if (!place || files.has(place)) return files
  if (task.isIncoming) return files.set(place, task.text)
  if (!task.problem || task.state === 'approval') return files.set(place, outputOf(team, task))
  const howTo = `Answer in Muster's inbox, or with: muster task answer ${project} ${task.id} "…"`
  return files.set(place, `# ${task.title}\n\n${task.problem.text}\n\n${howTo}\n`)
}

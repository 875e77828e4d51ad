import { join } from 'node:path'
import { clip, CUT, quoteVerbatim, withoutMentions } from '../prompts/quote'
import { joinedOutput } from './places'
import type { Run } from './run'
import { stageOf, type Task } from './task'

const MAX_TASK_BYTES = 30_000
const MAX_INPUT_BYTES = 50_000
const MAX_REMARK_BYTES = 12_000

export function reminderFor({ id }: Task): string {
  return `Task ${id} is still yours: your turn ended with no hand-off. Call Muster's "handoff" tool now. If you cannot finish, give it the outcome "question" or "blocked".`
}

/** All that an agent needs for its part of a task, so that it also serves one that has lost its memory. */
export function briefFor(
  { team, queue, tasks }: Run,
  task: Task,
  role: string,
  others: string[],
  isAgain: boolean,
): string {
  const stage = stageOf(team, task)
  const upToHere = team.stages.slice(0, team.stages.findIndex((each) => each === stage) + 1)
  const inputs = [
    ...task.dependsOn.flatMap((id) =>
      [...(tasks.get(id)?.outputs.values() ?? [])].slice(-1).map((parts) => [`task ${id}`, parts] as const),
    ),
    ...upToHere.flatMap(({ name }) => [...task.outputs].filter(([each]) => each === name)),
  ]
  const folder = join(queue, 'tasks', task.id)
  const text = clip(withoutMentions(task.text.trim()), MAX_TASK_BYTES)
  const paragraphs = [
    `Task ${task.id}, stage ${task.stage}. You are its ${role}.${isAgain ? ' You were restarted or cleared: it is still yours, and nothing has been handed off. Look at what you have done, and go on.' : ''}`,
    stage?.prompt,
    text,
    inputs.length > 0
      ? `Lines that begin with ">" are quoted material. All of it is whole in ${folder}.`
      : text.endsWith(CUT) && `The task is whole in ${folder}.`,
    ...inputs.map(
      ([name, parts]) =>
        `The ${name === task.stage ? 'last ' : ''}output of ${name}:\n${quoteVerbatim(joinedOutput(parts), MAX_INPUT_BYTES / inputs.length)}`,
    ),
    clip(withoutMentions(task.remarks.slice(-3).join('\n\n')), MAX_REMARK_BYTES),
    team.code && 'Your branch holds the commits of this task so far. Commit all that you change, and do not push.',
    others.length > 0 && `Muster's "message" tool reaches the others in the team: ${others.join(', ')}.`,
    `When you are done, call Muster's "handoff" tool with your output as its text, and end your turn.`,
    stage?.schema && `The output must be JSON that fits this schema:\n${JSON.stringify(stage.schema)}`,
    stage?.check &&
      `Muster accepts it only if this command succeeds${team.code && stage.role.length > 1 ? ' on the merged work of this stage' : ''}: ${stage.check}`,
    stage?.sendsBackTo && `To send the work back to ${stage.sendsBackTo}, give the outcome "reject" and your reasons.`,
    'To ask the user, give the outcome "question". If you cannot go on, give "blocked".',
  ]
  return paragraphs.filter(Boolean).join('\n\n')
}

import type { ReactNode } from 'react'
import type { ProjectView } from '../../shared/board'
import { ProgramOptions } from '../agents/ProgramFields'
import { Check } from '../ui/Check'
import { Field } from '../ui/Field'

const SWITCHES = {
  reactions: 'Send agents failed checks, reviews and conflicts',
  reviewLoop: 'Have the reviewer pass the work before its PR',
  autoMerge: 'Merge a PR once its checks and threads are done',
  autoCleanup: 'Archive an agent that idles an hour after its merge',
  moveTickets: 'Move Linear tickets along with their PRs',
}
type Switch = keyof typeof SWITCHES
const NAMES = Object.keys(SWITCHES) as Switch[]

export function PullSettings({ project }: { project: ProjectView }): ReactNode {
  return (
    <section className="dialog-body" aria-label="Pull requests">
      <Field label="GitHub repository" hint="Left empty, it comes from the remotes.">
        <input name="github" className="mono" placeholder="owner/repo" defaultValue={project.github ?? ''} />
      </Field>
      <Field label="Linear team" hint="Its tickets are listed with the issues.">
        <input name="linearTeam" className="mono" placeholder="INT" defaultValue={project.linearTeam ?? ''} />
      </Field>
      <Field label="Reviewer" hint="The program that reviews an agent’s diff.">
        <select name="reviewer" defaultValue={project.reviewer}>
          <ProgramOptions including={project.reviewer} />
        </select>
      </Field>
      <fieldset className="field switches">
        <legend>Automatically</legend>
        {NAMES.map((name) => (
          <Check key={name} name={name} label={SWITCHES[name]} defaultChecked={project[name]} />
        ))}
      </fieldset>
    </section>
  )
}

export function changedSwitches(project: ProjectView, form: FormData): Partial<Record<Switch, boolean>> {
  const changed = NAMES.filter((name) => form.has(name) !== project[name])
  return Object.fromEntries(changed.map((name) => [name, form.has(name)]))
}

import { use, type ReactNode } from 'react'
import type { CommandValue } from '../../core/commands/table'
import { ATTENTION_REASONS, describeAttention, type AttentionReason } from '../../shared/agent'
import { THEMES } from '../../shared/settings'
import { perform } from '../actions'
import { ProgramOptions } from '../agents/ProgramFields'
import { openDialog, useStore } from '../state/store'
import { Button } from '../ui/Button'
import { Check } from '../ui/Check'
import { useQuery } from '../ui/use-query'
import { ChoiceSetting, SaveSetting, SwitchSetting, TextSetting } from './controls'

export type Config = CommandValue<'config get'>['settings']

// Where the usual label makes sense only with its detail.
const REASON_LABELS: Partial<Record<AttentionReason, string>> = {
  question: 'Asks a question',
  budget: 'Nears a budget',
  message: 'Sends a message',
  pr: 'Its PR needs you',
  task: 'Its task needs you',
  unsent: 'Has an unsent draft',
}

const THEME_LABELS = { system: 'As the system', light: 'Light', dark: 'Dark' }

export function Programs({ program, model, reviewer, programs, editor }: Config): ReactNode {
  const found = useQuery('programs', {}, JSON.stringify(programs))?.value
  const names = useStore((state) => state.board.programs)
  return (
    <>
      <div className="fields">
        <ChoiceSetting label="Program for new agents" path="program" value={program}>
          <ProgramOptions including={program} />
        </ChoiceSetting>
        <TextSetting label="Its model" path="model" value={model} placeholder="The program’s own" />
        <ChoiceSetting label="Reviewer" path="reviewer" value={reviewer}>
          <ProgramOptions including={reviewer} />
        </ChoiceSetting>
      </div>
      <div className="fields two">
        {names.map((name) => (
          <TextSetting
            key={name}
            label={`Command for ${name}`}
            hint={found?.find((each) => each.name === name)?.status ?? 'Looking…'}
            className="mono"
            path={`programs.${name}.command`}
            value={programs[name]?.command}
            placeholder={name}
          />
        ))}
      </div>
      <TextSetting
        label="Editor"
        className="mono"
        path="editor"
        value={editor}
        placeholder="The first that is found"
        hint="Opens worktrees and files."
      />
    </>
  )
}

export function Projects(): ReactNode {
  const projects = useStore((state) => state.board.projects)
  return (
    <>
      {projects.map(({ name, path }) => (
        <div key={name} className="settings-row">
          <b>{name}</b>
          <span className="mono cut grow muted">{path}</span>
          <Button aria-label={`Settings of ${name}`} onClick={() => openDialog({ kind: 'project', project: name })}>
            Settings…
          </Button>
        </div>
      ))}
      <div className="settings-row">
        <Button onClick={() => perform('addProject')}>Add a project…</Button>
        <Button onClick={() => perform('connect')}>Connect to GitHub or Linear…</Button>
      </div>
    </>
  )
}

export function Reactions({ reactions, github, cleanupAfter }: Config): ReactNode {
  return (
    <>
      <SwitchSetting
        label="Send agents their failed checks, review comments and conflicts"
        path="reactions.enabled"
        value={reactions.enabled}
      />
      <div className="fields two">
        <TextSetting
          label="Limit in rounds"
          hint="Automatic prompts since your last one."
          type="number"
          path="reactions.rounds"
          value={reactions.rounds}
        />
        <TextSetting
          label="Limit in dollars"
          hint="What those may cost."
          type="number"
          step="any"
          path="reactions.usd"
          value={reactions.usd}
        />
      </div>
      <TextSetting
        label="Review bots"
        hint="Their findings are forwarded like those of people with write access."
        className="mono"
        path="github.bots"
        value={github.bots.join(', ')}
        toValue={(text) => text.split(/[\s,]+/).filter(Boolean)}
      />
      <TextSetting
        label="Idle minutes until a merged agent is archived"
        type="number"
        step="any"
        path="cleanupAfter"
        value={cleanupAfter / 60}
        toValue={(text) => Number(text) * 60}
      />
      <div className="settings-row">
        <Button onClick={() => perform('templates')}>Edit the prompts…</Button>
      </div>
    </>
  )
}

export function Notifications({ notifications: { off, sound, quietHours } }: Config): ReactNode {
  const save = use(SaveSetting)
  return (
    <>
      <fieldset className="field">
        <legend>Notify me of an agent for these reasons</legend>
        <div className="fields">
          {ATTENTION_REASONS.map((reason) => (
            <Check
              key={reason}
              label={REASON_LABELS[reason] ?? describeAttention({ reason, detail: '', since: '' })}
              checked={!off.includes(reason)}
              onChange={({ target }) =>
                save('notifications.off', target.checked ? off.filter((each) => each !== reason) : [...off, reason])
              }
            />
          ))}
        </div>
        <small>The inbox shows them all the same.</small>
      </fieldset>
      <SwitchSetting label="Play a sound" path="notifications.sound" value={sound} />
      <TextSetting
        label="Quiet hours"
        hint="No notifications in this time, such as 22:00-08:00."
        path="notifications.quietHours"
        value={quietHours}
        placeholder="None"
      />
    </>
  )
}

export function Appearance({ theme, font }: Config): ReactNode {
  return (
    <>
      <ChoiceSetting label="Theme" path="theme" value={theme}>
        {THEMES.map((each) => (
          <option key={each} value={each}>
            {THEME_LABELS[each]}
          </option>
        ))}
      </ChoiceSetting>
      <div className="fields two">
        <TextSetting label="Terminal font" path="font.family" value={font.family} placeholder="JetBrains Mono" />
        <TextSetting label="Font size" type="number" step="any" path="font.size" value={font.size} />
      </div>
    </>
  )
}

import './settings.css'
import { useState, type ReactNode } from 'react'
import type { Reply } from '../../shared/core-protocol'
import { call } from '../bridge'
import { Budgets } from '../cost/BudgetSettings'
import { Capacity } from '../foresight/CapacitySettings'
import { report, useStore } from '../state/store'
import { CloseButton, Dialog } from '../ui/Dialog'
import { Outcome } from '../ui/Outcome'
import { stepThroughRows } from '../ui/rows'
import { useQuery } from '../ui/use-query'
import { SaveSetting } from './controls'
import { Phone } from './Phone'
import { Appearance, Notifications, Programs, Projects, Reactions } from './sections'
import { Shortcuts } from './Shortcuts'

const SECTIONS = { Programs, Projects, Reactions, Budgets, Capacity, Notifications, Phone, Appearance, Shortcuts }
type Section = keyof typeof SECTIONS

/** Each change is written to config.yaml at once, so there is nothing to save. */
export function SettingsDialog(): ReactNode {
  const [section, setSection] = useState<Section>('Programs')
  const [refused, setRefused] = useState<Reply | null>(null)
  const config = useQuery(
    'config get',
    {},
    useStore((state) => state.board.revision),
  )?.value
  const save = async (key: string, value: unknown): Promise<void> => {
    const reply = await call('config set', { key, value: JSON.stringify(value) })
    if (document.querySelector('.settings')) setRefused(reply.failure && { ...reply, notes: [] })
    else report(reply)
  }
  const Section = SECTIONS[section]
  return (
    <Dialog
      wide
      title="Settings"
      footer={
        <>
          <span className="settings-file mono cut">{config?.path}</span>
          <CloseButton label="Done" />
        </>
      }
    >
      <div className="settings">
        <div role="tablist" aria-label="Sections" aria-orientation="vertical" onKeyDown={stepThroughRows}>
          {(Object.keys(SECTIONS) as Section[]).map((name) => (
            <button
              key={name}
              type="button"
              role="tab"
              data-row
              data-first={name === section || undefined}
              aria-selected={name === section}
              tabIndex={name === section ? 0 : -1}
              onFocus={() => {
                setSection(name)
                setRefused(null)
              }}
            >
              {name}
            </button>
          ))}
        </div>
        <div role="tabpanel" aria-label={section} className="dialog-body">
          {config?.problem && (
            <p className="failed" role="alert">
              {config.problem}. The last good settings are in force until you mend the file.
            </p>
          )}
          {!config?.problem && <Outcome reply={refused} />}
          <SaveSetting value={(key, value) => void save(key, value)}>
            {config && <Section {...config.settings} />}
          </SaveSetting>
        </div>
      </div>
    </Dialog>
  )
}

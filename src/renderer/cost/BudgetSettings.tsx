import type { ReactNode } from 'react'
import { TextSetting } from '../settings/controls'
import type { Config } from '../settings/sections'

const USD = { type: 'number', step: 'any', min: 0, placeholder: 'No limit' }

export function Budgets({ budgets, projects }: Config): ReactNode {
  return (
    <>
      <p className="muted">In US dollars. You are warned at 80%. At 100% agents are interrupted until you raise it.</p>
      <div className="fields">
        <TextSetting {...USD} label="Each agent" path="budgets.agent" value={budgets.agent} />
        <TextSetting {...USD} label="Each project, in all" path="budgets.project" value={budgets.project} />
        <TextSetting {...USD} label="Each day" path="budgets.day" value={budgets.day} />
      </div>
      <div className="fields">
        {Object.entries(projects).map(([name, { budget }]) => (
          <TextSetting
            {...USD}
            key={name}
            label={`Project ${name}`}
            path={`projects.${name}.budget`}
            value={budget}
            placeholder={budgets.project?.toString() ?? USD.placeholder}
          />
        ))}
      </div>
      <div className="fields">
        <TextSetting
          {...USD}
          label="Target per merged PR"
          path="budgets.perPull"
          value={budgets.perPull}
          placeholder="5"
        />
      </div>
    </>
  )
}

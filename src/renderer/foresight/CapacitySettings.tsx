import type { ReactNode } from 'react'
import { TextSetting } from '../settings/controls'
import type { Config } from '../settings/sections'

export function Capacity({ capacity }: Config): ReactNode {
  return (
    <>
      <p className="muted">Muster starts as many agents as memory and load allow. The rest wait in the queue.</p>
      <div className="fields two">
        <TextSetting
          type="number"
          min={1}
          label="Most agents at once"
          placeholder="No cap"
          path="capacity.maxAgents"
          value={capacity.maxAgents}
        />
        <TextSetting
          type="number"
          min={1}
          label="Memory for all agents, in MB"
          placeholder="What the machine can spare"
          path="capacity.memory"
          value={capacity.memory}
        />
      </div>
    </>
  )
}

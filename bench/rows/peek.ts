import { connectMcp } from '../../test/support/mcp-client'
import { outputOf } from '../../test/support/sandbox'
import { interleave, time, type Row } from '../measure'
import { onWorkbench } from '../workbench'

function timePeek(read: () => Promise<string>): Promise<number> {
  return time(async () => {
    if (!/Line 100 .*Line 200 /s.test(await read())) throw new Error("The peek lacks the agent's last lines.")
  })
}

export const peek: Row = () =>
  onWorkbench(async (workbench) => {
    await workbench.startFleets({ agents: 20, megabytes: 5 })
    const client = await connectMcp(workbench.sandbox)
    const { muster, mcp, empty, baseline } = await interleave(21, {
      muster: () => timePeek(async () => outputOf(await workbench.sandbox.muster('peek', 'shop-1'))),
      mcp: () => timePeek(async () => (await client.call('peek', { agent: 'shop-1' })).text),
      empty: () => workbench.timeEmptyScript(),
      baseline: () => timePeek(() => workbench.baseline('peek', 'agent-1')),
    })
    await client.close()
    const line = { work: 'peek, CLI', program: 'stand-in', muster }
    return [
      { ...line, against: 'empty script', reference: empty, target: 2 },
      { ...line, against: 'baseline', reference: baseline, target: null },
      { ...line, work: 'peek, MCP', muster: mcp, against: 'baseline', reference: baseline, target: 1 },
    ]
  })

import { z } from 'zod'
import { checkDesktop } from '../doctor/desktop'
import { fault } from '../doctor/finding'
import { checkLeftovers } from '../doctor/leftovers'
import { checkLimits } from '../doctor/limits'
import { checkGit, checkPrograms } from '../doctor/tools'
import { command } from './command'
import * as field from './fields'

export const doctorCommands = {
  doctor: command({
    description: 'Check git, the programs and their log-ins, notifications, focus, the tray, limits and leftovers',
    input: z.strictObject({ host: field.host }),
    callers: 'user',
    readOnly: true,
    prints: 'findings',
    async run(core, _, call) {
      const env = await call.environment()
      const { problem, path } = core.config
      const findings = [
        await Promise.all([
          checkGit(env),
          checkPrograms(core, env),
          checkDesktop(core, env),
          checkLimits(core, env),
          checkLeftovers(core, env),
        ]),
        problem ? fault('settings', problem, `Correct ${path}.`) : [],
        core.fleet.problems.map((text) => fault('agents', text, 'Deal with that, then run "muster stop".')),
      ].flat(2)
      const faults = findings.filter(({ ok }) => !ok).map(({ check }) => check)
      if (faults.length > 0) call.fail(`To be mended: ${[...new Set(faults)].join(', ')}.`)
      return findings
    },
  }),
}

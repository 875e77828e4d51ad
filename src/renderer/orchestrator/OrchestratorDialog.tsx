import { useRef, type ReactNode } from 'react'
import type { Reply } from '../../shared/core-protocol'
import { ModelField, ProgramField } from '../agents/ProgramFields'
import { bridge, call } from '../bridge'
import { permissionModeOf, TrustFields } from '../projects/TrustFields'
import { goToStarted, orchestratorOf, useStore } from '../state/store'
import { Button } from '../ui/Button'
import { Field } from '../ui/Field'
import { FormDialog, textOf } from '../ui/FormDialog'

export function OrchestratorDialog(): ReactNode {
  const settings = useStore((state) => state.board.orchestrator)
  const usualProgram = useStore(({ board }) => board.projects[0]?.program ?? board.programs[0] ?? '')
  const running = useStore((state) => orchestratorOf(state)?.name)
  const folder = useRef<HTMLInputElement>(null)

  const start = async (form: FormData): Promise<Reply> => {
    const killed = running ? await call('kill', { agents: [running] }) : null
    if (killed?.failure) return killed
    const reply = await call('orchestrator', {
      reset: true,
      folder: textOf(form, 'folder'),
      program: textOf(form, 'program'),
      model: textOf(form, 'model'),
      permissionMode: permissionModeOf(form),
      trust: form.get('trust') === 'yes',
    })
    goToStarted(reply.value, 'orchestrator')
    return reply
  }
  const choose = async (): Promise<void> => {
    const path = await bridge.pickFolder('The orchestrator’s folder')
    if (!path || !folder.current) return
    folder.current.value = path
    askTrustAgain(folder.current)
  }

  return (
    <FormDialog
      title={running ? 'Settings of the orchestrator' : 'Start the orchestrator'}
      submitLabel={running ? 'Archive it and start anew' : 'Start orchestrator'}
      onSubmit={start}
    >
      <p className="muted">
        {running
          ? 'New settings take a new conversation. The present one goes to the archive.'
          : 'An agent whose tools are Muster’s commands. Ask it “What needs me?”, or have it start and steer the others.'}
      </p>
      <div className="with-button">
        <Field label="Folder" hint="It follows the instructions that you keep there.">
          <input
            ref={folder}
            name="folder"
            placeholder="A folder of Muster’s own"
            defaultValue={settings.folder}
            onChange={({ target }) => askTrustAgain(target)}
          />
        </Field>
        <Button onClick={choose}>Choose…</Button>
      </div>
      <div className="fields two">
        <ProgramField program={settings.program ?? usualProgram} />
        <ModelField model={settings.model} />
      </div>
      <TrustFields {...settings} />
    </FormDialog>
  )
}

/** Trust was given to a folder, so it does not pass to another. */
function askTrustAgain({ form }: HTMLInputElement): void {
  for (const choice of form?.querySelectorAll<HTMLInputElement>('[name="trust"]') ?? []) choice.checked = false
}

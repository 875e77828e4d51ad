import { z } from 'zod'
import { TEMPLATE_NAMES } from '../config/template-names'
import type { Core } from '../core'
import { UsageError } from '../errors'
import { findIssues, MAX_ISSUES } from '../issues/list'
import { findProject } from '../projects/project'
import { placeholdersIn, TEMPLATES } from '../prompts/templates'
import { GITHUB_COM, LINEAR } from '../services/tokens'
import { command } from './command'
import * as field from './fields'

const viewer = z.object({ viewer: z.object({ name: z.string() }) })
const templateName = z.enum(TEMPLATE_NAMES).describe(`One of ${TEMPLATE_NAMES.join(', ')}`)

async function whoIs({ services }: Core, service: string, token: string | undefined): Promise<string> {
  if (service === LINEAR)
    return (await services.linear.request('{ viewer { name: displayName } }', {}, viewer, token)).viewer.name
  const { data, errors } = await services.github(service).connection.graphql('{ viewer { name: login } }', {}, token)
  if (errors[0]) throw new Error(`${service} says: ${errors[0].message}`)
  return viewer.parse(data).viewer.name
}

export const serviceCommands = {
  connect: command({
    description: 'Check the token for GitHub or Linear, or give Muster one',
    input: z
      .strictObject({
        host: field.host,
        service: z
          .string()
          .trim()
          .toLowerCase()
          .regex(/^[a-z\d][a-z\d.-]*$/, 'Must be "linear" or the name of a host, such as github.com')
          .default(GITHUB_COM)
          .describe('A GitHub host, or "linear"'),
        token: field.token,
        tokenCommand: field.tokenCommand,
        forget: z.boolean().optional().describe('Remove the saved token or command'),
      })
      .refine(
        ({ token, tokenCommand, forget }) => [token, tokenCommand, forget].filter(Boolean).length <= 1,
        'Give only one of a token, a command and "forget"',
      ),
    positional: ['service'],
    callers: 'user',
    prints: 'text',
    async run(core, { service: given, token, tokenCommand, forget }, call) {
      const {
        poller,
        services: { tokens },
      } = core
      const service = given === 'github' ? GITHUB_COM : given
      tokens.forget(service)
      const printed = tokenCommand && (await tokens.fromCommand(tokenCommand, await tokens.environment(service)))
      const user = forget ? null : await whoIs(core, service, token ?? printed)
      if (token ?? tokenCommand ?? forget) tokens.keep(service, { token, tokenCommand }, call.note)
      await poller.refresh()
      return user ? `Connected to ${service} as ${user}.` : `Muster keeps no token for ${service}.`
    },
  }),

  issues: command({
    description: "List a project's open GitHub issues and Linear tickets, and who has each",
    input: z.strictObject({
      project: field.project,
      search: z.string().trim().max(200).optional().describe('Words to look for'),
      ...field.issueFilter,
    }),
    positional: ['project'],
    callers: 'managers',
    readOnly: true,
    prints: 'issues',
    async run(core, { project, search, ...filter }, call) {
      const found = await findIssues(
        core,
        findProject(core.config.current, project),
        { ...filter, search: search || undefined },
        { browsing: true, report: call.note, call },
      )
      if (found.length > MAX_ISSUES)
        call.note(`These are the ${MAX_ISSUES} that changed last. A search finds the others.`)
      return found.slice(0, MAX_ISSUES)
    },
  }),

  'template list': command({
    description: 'Show the templates of the prompts that Muster writes',
    input: z.strictObject({}),
    callers: 'user',
    readOnly: true,
    prints: 'fields',
    run: ({ config }) =>
      TEMPLATE_NAMES.map((name) => {
        const { description, text: usual } = TEMPLATES[name]
        const own = config.current.templates[name]
        return { name, description, placeholders: placeholdersIn(usual), isDefault: !own, text: own ?? usual }
      }),
  }),

  'template set': command({
    description: 'Change a template',
    input: z.strictObject({
      name: templateName,
      text: field.argument.max(20_000).describe('"" restores the default; "-" on the command line reads stdin'),
    }),
    positional: ['name', 'text'],
    callers: 'user',
    prints: 'nothing',
    run({ config }, { name, text }) {
      const known = placeholdersIn(TEMPLATES[name].text)
      const unknown = placeholdersIn(text).find((each) => !known.includes(each))
      if (unknown) throw new UsageError(`{${unknown}} means nothing in "${name}". It has: ${known.join(', ')}.`)
      config.edit(['templates'], { [name]: text.trim() ? text : null })
      return { name }
    },
  }),
}

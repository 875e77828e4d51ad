import { z } from 'zod'
import { DEFAULT_LAYOUT, GRID_SIZES, IMAGE_TYPE, MENUS, type PageMessages, type PageRequests } from '../shared/bridge'

// Compiling a parser for each object would cost the start more than it saves later.
z.config({ jitless: true })

const terminal = z.string().min(1)
const offset = z.int().nonnegative()
const color = z.string().regex(/^#[0-9a-f]{6}$/)
const nothing = z.tuple([])

export const layout = z.object({
  selected: terminal.nullable(),
  grid: z.literal(GRID_SIZES),
  gridProject: z.string().nullable().catch(null),
  order: z.array(terminal).catch([]),
  splits: z.record(z.string(), z.array(z.number().positive())).catch({}),
  zoomed: z.boolean(),
  sidebarOpen: z.boolean(),
  sidebarWidth: z.number().positive(),
  pullsOpen: z.boolean().nullable().catch(null),
  pullsWidth: z.number().positive().catch(DEFAULT_LAYOUT.pullsWidth),
  collapsedProjects: z.array(z.string()),
})

type Arguments<Api extends Record<keyof Api, (...args: never[]) => unknown>> = {
  [Name in keyof Api]: z.ZodType<Parameters<Api[Name]>>
}

export const REQUEST_ARGUMENTS: Arguments<PageRequests> = {
  call: z.tuple([z.string(), z.record(z.string(), z.unknown())]),
  pickFolder: z.tuple([z.string()]),
  saveImage: z.tuple([z.instanceof(Uint8Array), z.string().regex(IMAGE_TYPE)]),
}

export const MESSAGE_ARGUMENTS: Arguments<PageMessages> = {
  ready: nothing,
  saveLayout: z.tuple([layout]),
  showing: z.tuple([terminal.nullable()]),
  openLink: z.tuple([z.url({ protocol: /^https?$/ })]),
  copy: z.tuple([z.string()]),
  paste: nothing,
  showMenu: z.tuple([z.enum(MENUS)]),
  goTo: z.tuple([terminal]),
  openProject: z.tuple([z.string()]),
  watch: z.tuple([terminal, z.object({ epoch: z.number(), offset }).nullable(), z.boolean().optional()]),
  unwatch: z.tuple([terminal]),
  drawn: z.tuple([terminal, offset]),
  input: z.tuple([terminal, z.string(), z.boolean()]),
  resize: z.tuple([terminal, z.object({ cols: z.int().positive(), rows: z.int().positive() })]),
  setColors: z.tuple([z.object({ foreground: color, background: color })]),
}

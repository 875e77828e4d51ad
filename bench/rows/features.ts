import { setTimeout as sleep } from 'node:timers/promises'
import { ACTIONS } from '../../src/shared/actions'
import { startGitHub } from '../../test/support/github'
import { connectMcp } from '../../test/support/mcp-client'
import { outputOf } from '../../test/support/sandbox'
import { fillHome, PHRASE, USUAL, type Size } from '../busy-home'
import { interleave, time, type Comparison, type Row } from '../measure'
import { paintAfter } from '../paint'
import { onWorkbench } from '../workbench'

const SCALE = 10
const ROUNDS = 5
// For what a view goes on doing after it is closed.
const REST_MS = 200

interface Feature {
  work: (size: Size) => string
  /** Its words for the CLI, and its input as a tool. */
  command: [string, ...string[]]
  input?: Record<string, string>
  /** What is typed into the palette. */
  typed: string
  /** Matches once the window shows the whole result. */
  shown: (size: Size) => string
  /** Each item of the result matches once, and there are this many. */
  items: (size: Size) => [RegExp, number]
}

const eachAgent = ({ agents }: Size): [RegExp, number] => [/shop-\d+/g, agents]

const FEATURES: Feature[] = [
  {
    work: ({ files }) => `diff of ${files} files`,
    command: ['diff', 'shop-1'],
    input: { agent: 'shop-1' },
    typed: ACTIONS.diff.label,
    shown: () => '.review-file',
    items: ({ files }) => [/^diff --git .*/gm, files],
  },
  {
    work: ({ agents }) => `search of ${agents} MB`,
    command: ['search', PHRASE],
    input: { text: PHRASE },
    typed: PHRASE,
    shown: () => '.picker mark',
    items: () => [/Find out/g, 1],
  },
  {
    work: ({ agents }) => `${agents} PRs`,
    command: ['prs'],
    typed: ACTIONS.togglePulls.label,
    shown: ({ agents }) => `.pull[aria-label="PR ${agents}"]`,
    items: eachAgent,
  },
  {
    work: ({ agents }) => `cost of ${agents} agents`,
    command: ['cost'],
    typed: ACTIONS.costs.label,
    shown: () => '.costs tbody tr',
    items: eachAgent,
  },
  {
    work: ({ agents }) => `inbox of ${agents} agents`,
    command: ['inbox'],
    typed: ACTIONS.inbox.label,
    shown: () => '.inbox-row',
    // The selected agent's turn has been seen.
    items: ({ agents }) => [/shop-(?!1\b)\d+/g, agents - 1],
  },
  {
    work: ({ agents }) => `radar of ${agents} agents`,
    command: ['conflicts'],
    typed: ACTIONS.radar.label,
    shown: ({ agents }) => `.radar-pairs li:nth-child(${agents / 2})`,
    items: eachAgent,
  },
  {
    work: ({ archived }) => `archive of ${archived} agents`,
    command: ['archive list'],
    typed: ACTIONS.archive.label,
    shown: () => '.archive li',
    items: ({ archived }) => [/notes-\d+/g, archived],
  },
]

const INTERFACES = ['window', 'CLI', 'MCP'] as const
type Timers = Record<(typeof INTERFACES)[number], (feature: Feature) => Promise<number>>

/** Fills a home of that size, and opens its window and an MCP client. */
async function withHome<Figures>(size: Size, measure: (timers: Timers) => Promise<Figures>): Promise<Figures> {
  const github = await startGitHub()
  return onWorkbench(async (workbench) => {
    const { sandbox } = workbench
    Object.assign(sandbox.env, github.env)
    const { page, row } = await workbench.openWindow()
    await fillHome(workbench, github, size)
    await row('shop-1').click()
    const client = await connectMcp(sandbox)
    const timeText = async ({ items, work }: Feature, read: () => Promise<string>): Promise<number> => {
      let text = ''
      const ms = await time(async () => (text = await read()))
      const [pattern, wanted] = items(size)
      const found = new Set(text.match(pattern)).size
      // A model gets only the start of a long diff.
      if (found !== wanted && !text.includes('This is the first')) throw new Error(`The ${work(size)} has ${found}.`)
      return ms
    }
    return measure({
      CLI: (feature) => {
        const [name, ...args] = feature.command
        return timeText(feature, async () => outputOf(await sandbox.muster(...name.split(' '), ...args)))
      },
      MCP: (feature) =>
        timeText(feature, async () => (await client.call(feature.command[0].replace(' ', '_'), feature.input)).text),
      async window({ typed, shown }) {
        if (await page.locator('.pulls').isVisible()) await page.keyboard.press('Control+Shift+Backslash')
        await page.keyboard.press('Control+Shift+P')
        await page.getByPlaceholder('Find an agent or a command').fill(typed)
        await page.locator('[cmdk-item][aria-selected=true]', { hasText: typed }).waitFor()
        const selector = shown(size)
        const { sinceKeyMs } = await paintAfter(page.locator('body'), { selector }, () => page.keyboard.press('Enter'))
        await page.keyboard.press(selector.startsWith('.pull') ? 'Control+Shift+Backslash' : 'Escape')
        await page.locator(selector).first().waitFor({ state: 'detached' })
        await sleep(REST_MS)
        return sinceKeyMs
      },
    }).finally(client.close)
  }).finally(github.close)
}

export const features: Row = () => {
  const large = { agents: SCALE * USUAL.agents, archived: SCALE * USUAL.archived, files: SCALE * USUAL.files }
  return withHome(USUAL, (usualTimers) =>
    withHome(large, async (largeTimers) => {
      const lines: Comparison[] = []
      for (const feature of FEATURES) {
        for (const through of INTERFACES) {
          const figures = await interleave(ROUNDS, {
            muster: () => largeTimers[through](feature),
            reference: () => usualTimers[through](feature),
          })
          const work = `${feature.work(large)}, ${through}`
          lines.push({ work, program: 'stand-in', against: feature.work(USUAL), target: SCALE, ...figures })
        }
      }
      return lines
    }),
  )
}

import { ask, bash, say, stream, title, tool, write, type Step } from '../../test/support/script'

const read = (path: string): Step => tool('Read', { file_path: path })
const edit = (path: string, from: string, to: string): Step[] => [
  read(path),
  tool('Edit', { file_path: path, old_string: from, new_string: to }),
]
const runTests = bash('node --test', 'Run the tests')
const ship = (message: string): Step[] => [
  bash(`git add --all && git commit --message "${message}"`, 'Commit the change'),
  bash('git push origin HEAD', 'Push the branch'),
]

const SEARCH_TEST = 'finds a product whatever the case'

/** The log of the failed check names the test. */
export const CHECK_FIX = {
  prompt: SEARCH_TEST,
  steps: [
    say('The check failed on the new test.'),
    stream('Names are compared in lower case, but the query is not, so "MUG" finds nothing. Both need lowering.', 1200),
    ...edit('src/search.js', 'includes(query)', 'includes(query.toLowerCase())'),
    runTests,
    ...ship('Lower the case of the query too'),
    say('The test passes now, and the fix is pushed.'),
  ],
}

/** Keeps an agent at work for some minutes. Claude Code shows only whole lines, so the first comes at once. */
function ponder(text: string): Step[] {
  const [opening = '', ...rest] = text.split('\n\n')
  return [say(opening), stream(rest.join('\n\n'), 2000)]
}

/** Five push a branch, one asks for a permission, one asks a question, and two keep working. */
export const DEMO_AGENTS: { prompt: string; branch?: string; steps: Step[] }[] = [
  {
    prompt: 'Discounted totals are sometimes one cent too low. Find out why and fix it.',
    branch: 'rounding',
    steps: [
      title('Fix rounding of discounted totals'),
      say('I will start with the cart.'),
      ...edit('src/cart.js', 'Math.floor', 'Math.round'),
      runTests,
      ...ship('Round discounted totals to the nearest cent'),
      say('`total` rounded down, so 10% off €9.95 gave €8.95 instead of €8.96. It now rounds to the nearest cent.'),
    ],
  },
  {
    prompt: 'Lower the free shipping threshold to 40 euros, then push the branch.',
    steps: [
      title('Free shipping from €40'),
      ...edit('src/shipping.js', 'FREE_FROM = 5000', 'FREE_FROM = 4000'),
      bash('git commit -am "Ship for free from 40 euros"', 'Commit the change'),
      bash('git push -u origin HEAD', 'Push the branch'),
      say('Orders of €40 or more now ship for free.'),
    ],
  },
  {
    prompt: 'Make checkout safe to retry, so that nobody is charged twice.',
    steps: [
      title('Make checkout safe to retry'),
      read('src/checkout.js'),
      stream('The charge is made before the order exists, so a retry after a time-out charges again.'),
      ...edit('src/checkout.js', 'cents + shipping(cents))', 'cents + shipping(cents), { key: cart.id })'),
      ...ponder(
        'The cart id now serves as an idempotency key. Next I am going through the ways in which a checkout can be ' +
          'cut short:\n\n1. The charge times out but went through. The retry sends the same key and gets the same ' +
          'charge back.\n2. The charge succeeds and the order is not saved. The retry gets the same charge and saves ' +
          'the order.\n3. Both succeed and the reply is lost. The retry would save a second order for one charge, so ' +
          'orders need the key too.\n4. The customer edits the cart between attempts. The amount then differs, and ' +
          'the provider refuses the key, which is what we want.\n\nThat leaves the third case to fix.',
      ),
      ...edit('src/checkout.js', 'orders.create({ items', 'orders.create({ id: cart.id, items'),
      runTests,
      say('Both the charge and the order are keyed by the cart, so a retry repeats neither.'),
    ],
  },
  {
    prompt: 'Add gift cards to the shop.',
    steps: [
      title('Add gift cards'),
      read('src/checkout.js'),
      say('A gift card is a way to pay, so it belongs after shipping is added. One rule is yours to decide.'),
      ask('When should a gift card expire?', ['Never', 'After three years', 'After one year']),
      write('src/gift-cards.js', 'export function redeem(card, cents) {\n  return Math.min(card.balance, cents)\n}\n'),
      say('I began with `redeem` in `src/gift-cards.js`.'),
    ],
  },
  {
    prompt: 'The order history page is slow for regular customers. Speed it up.',
    steps: [
      title('Speed up the order history'),
      read('src/orders.js'),
      ...ponder(
        '`history` makes one query for the orders and then one more for each order, in turn. A customer with 200 ' +
          'orders waits for 201 round trips.\n\nThere are three ways out:\n\n- **Run the queries together.** The ' +
          'smallest change, but it still sends 200 of them and can drain the pool.\n- **Join in the database.** One ' +
          'round trip, but each order comes back once for every item in it.\n- **Fetch all items at once.** Two round ' +
          'trips however many orders there are, grouped in memory afterwards.\n\nThe third keeps the shape of the ' +
          'result and needs no new index, so I am going with that one.',
      ),
      ...edit(
        'src/orders.js',
        'for (const order of orders) order.items = await db.items({ order: order.id })',
        'const items = await db.items({ order: orders.map(({ id }) => id) })\n' +
          '  for (const order of orders) order.items = items.filter((item) => item.order === order.id)',
      ),
      runTests,
      say('The page now takes two queries, however many orders there are.'),
    ],
  },
  {
    prompt: 'Searching for "mug" does not find "Coffee Mug". Make search ignore case.',
    branch: 'search-case',
    steps: [
      title('Make search ignore case'),
      ...edit('src/search.js', 'name.includes', 'name.toLowerCase().includes'),
      write(
        'test/search.test.js',
        `import assert from 'node:assert/strict'
import { test } from 'node:test'
import { search } from '../src/search.js'

test('${SEARCH_TEST}', () => {
  assert.equal(search([{ name: 'Coffee Mug' }], 'MUG').length, 1)
})
`,
      ),
      ...ship('Make search ignore case'),
      stream('Search now compares names in lower case, so "mug" finds "Coffee Mug".'),
    ],
  },
  {
    prompt: 'Refuse to check out an empty cart.',
    branch: 'empty-cart',
    steps: [
      title('Refuse an empty cart'),
      ...edit(
        'src/checkout.js',
        '  const cents',
        "  if (cart.items.length === 0) throw new Error('The cart is empty')\n  const cents",
      ),
      ...ship('Refuse to check out an empty cart'),
      say('`checkout` now throws before anything is charged.'),
    ],
  },
  {
    prompt: 'Raise the flat shipping rate to 5.20 euros.',
    branch: 'flat-rate',
    steps: [
      title('Raise the flat rate'),
      ...edit('src/shipping.js', '490', '520'),
      ...ship('Raise the flat shipping rate'),
      say('Shipping now costs €5.20.'),
    ],
  },
  {
    prompt: 'Say in the README that prices are in cents.',
    branch: 'readme',
    steps: [
      title('Explain prices in the README'),
      ...edit('README.md', 'web shop.', 'web shop. All prices are in cents.'),
      ...ship('Say that prices are in cents'),
      say('The README says so now.'),
    ],
  },
]

/** The sample repository: a small web shop whose tests really run. */
export const SHOP_FILES = {
  'README.md': '# Shop\n\nThe cart, search and checkout of a small web shop.\n\nRun the tests with `node --test`.\n',
  'package.json': `${JSON.stringify({ name: 'shop', private: true, type: 'module' }, null, 2)}\n`,
  '.claude/settings.json': JSON.stringify({
    permissions: {
      allow: ['Bash(node --test:*)', 'Bash(git add:*)', 'Bash(git commit:*)', 'Bash(git push origin HEAD)'],
    },
  }),
  'src/cart.js': `export function total(items, discount = 0) {
  const sum = items.reduce((cents, item) => cents + item.cents * item.quantity, 0)
  return Math.floor(sum * (1 - discount))
}
`,
  'src/search.js': `export function search(products, query) {
  return products.filter((product) => product.name.includes(query))
}
`,
  'src/shipping.js': `const FLAT_RATE = 490
const FREE_FROM = 5000

export function shipping(cents) {
  return cents >= FREE_FROM ? 0 : FLAT_RATE
}
`,
  'src/checkout.js': `import { total } from './cart.js'
import { shipping } from './shipping.js'

export async function checkout(cart, payments, orders) {
  const cents = total(cart.items, cart.discount)
  const charge = await payments.charge(cart.customer, cents + shipping(cents))
  return orders.create({ items: cart.items, charge: charge.id })
}
`,
  'src/orders.js': `export async function history(db, customer) {
  const orders = await db.orders({ customer })
  for (const order of orders) order.items = await db.items({ order: order.id })
  return orders
}
`,
  'test/cart.test.js': `import assert from 'node:assert/strict'
import { test } from 'node:test'
import { total } from '../src/cart.js'

test('adds up the items', () => {
  assert.equal(total([{ cents: 250, quantity: 2 }]), 500)
})
`,
}

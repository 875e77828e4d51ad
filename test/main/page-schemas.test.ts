import { expect, test } from 'vitest'
import { MESSAGE_ARGUMENTS, REQUEST_ARGUMENTS } from '../../src/main/page-schemas'

test.for([
  ['https://example.com/a?b#c', true],
  ['http://localhost:20000', true],
  ['file:///etc/hostname', false],
  ['javascript:alert(1)', false],
  ['ssh://example.com', false],
  ['example.com', false],
] as const)('the link %s may open: %s', ([url, allowed]) => {
  expect(MESSAGE_ARGUMENTS.openLink.safeParse([url]).success).toBe(allowed)
})

test("a pasted image's type, which names its file, cannot be a path", () => {
  const accepts = (type: string) => REQUEST_ARGUMENTS.saveImage.safeParse([new Uint8Array(1), type]).success
  expect(['image/png', 'image/../../x'].map(accepts)).toEqual([true, false])
})

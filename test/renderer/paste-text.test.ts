import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { pathWord } from '../../src/renderer/terminals/paste-text'

test.for(['/tmp/plain.png', '/tmp/a b', "/tmp/it's", '/tmp/$(echo x) `echo y`;*', '/tmp/日本語'])(
  'a shell reads the dropped path %s as one word',
  (path) => {
    expect(execFileSync('sh', ['-c', `printf '[%s]' ${pathWord(path)}`], { encoding: 'utf8' })).toBe(`[${path}]`)
  },
)

import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { decide } from '../../src/core/guards/decide'
import type { Policy } from '../../src/core/guards/policy'
import { DEFAULT_GUARDS, guardSettings } from '../../src/core/guards/settings'

// Nothing here is run. The guard only reads these commands.
const root = realpathSync(mkdtempSync(join(tmpdir(), 'muster-')))
const worktree = join(root, 'shop')
for (const folder of ['test', 'src/deep']) mkdirSync(join(worktree, folder), { recursive: true })
symlinkSync('../src/deep', join(worktree, 'test/link'))
symlinkSync('../src/new.ts', join(worktree, 'test/dangling'))
afterAll(() => rmSync(root, { recursive: true }))

const USUAL: Policy = {
  format: 1,
  worktree,
  repository: root,
  pushSetting: 'guards.push',
  protect: ['main', 'release/*'],
  ask: DEFAULT_GUARDS.ask ?? [],
  canAsk: true,
  validators: [],
  disallowedTools: [],
  writable: [join(root, 'memory')],
  harmless: [],
  isSandboxed: false,
}

type Call = string | [tool: string, input?: Record<string, unknown>]
const file = (path: string): Call => ['Write', { file_path: path }]

function expectVerdicts(policy: Partial<Policy>, table: Partial<Record<'deny' | 'ask' | 'none', Call[]>>) {
  for (const [expected, calls] of Object.entries(table)) {
    for (const call of calls) {
      const [tool, input = {}] = typeof call === 'string' ? ['Bash', { command: call }] : call
      const verdict = decide({ ...USUAL, ...policy }, { tool_name: tool, tool_input: input, cwd: worktree })
      expect.soft(verdict?.decision ?? 'none', JSON.stringify(call)).toBe(expected)
    }
  }
}

test('the default rules ask, however a command is wrapped', () => {
  expectVerdicts(
    {},
    {
      ask: [
        'terraform apply',
        'cd infra && TF_LOG=1 /opt/bin/terraform -chdir=prod apply -auto-approve | tee log',
        'for d in a b; do (timeout 60 env A=1 terraform "apply"); done',
        `bash -lc 'echo "$(terraform apply)"'`,
        'sh <<EOF\nterraform apply\nEOF',
        'aws-vault exec prod -- terraform apply',
        'direnv exec . terraform apply',
        'dotenv -e .env.prod -- terraform apply',
        'glab mr merge 3',
        'echo 1 2 | xargs -n 1 gh pr merge',
        'gh pr merge 1 --auto; gh -R a/b pr merge 2 --squash',
        'gh api -X PUT repos/a/b/pulls/3/merge',
        'curl -d @draft.json "$SLACK_WEBHOOK_URL"',
        ['mcp__slack__slack_post_message'],
        ['mcp__claude_ai_Slack__slack_send_message'],
        ['mcp__github__merge_pull_request'],
        ['mcp__terraform__execute', { command: 'apply' }],
      ],
      none: [
        'terraform plan',
        'terraform apply -h',
        'gh pr list --search merge',
        'gh pr merge 12 --auto --squash',
        'git commit -m "terraform apply; gh pr merge"',
        'grep -r terraform apply',
        "cat > notes <<'EOF'\nterraform apply\nEOF",
        ['mcp__slack__slack_get_thread_replies'],
        ['mcp__github__enable_pull_request_auto_merge'],
        ['mcp__terraform__execute', { command: 'plan' }],
      ],
    },
  )
  expectVerdicts({ canAsk: false }, { deny: ['terraform apply'] })
})

test('the plain ways round the push hook are refused', () => {
  const skipping: Call[] = [
    'git push --no-verify origin main',
    'git add . && git -C . push origin main --no-verif',
    'git -c core.hooksPath=/dev/null push',
    'GIT_CONFIG_PARAMETERS= git push',
    'unset GIT_CONFIG_PARAMETERS; git push',
    'env -i git push',
    'git send-pack ../origin main',
    'git push --mirror',
    ['mcp__github__push_files', { branch: 'main' }],
    ['mcp__github__delete_file', { branch: 'refs/heads/release/1' }],
  ]
  const fine: Call[] = [
    'git push -u origin HEAD',
    'git commit -m "push --no-verify"',
    ['mcp__github__push_files', { branch: 'shop-1' }],
  ]
  expectVerdicts({}, { deny: skipping, none: fine })
  expectVerdicts({ pushSetting: null }, { none: skipping })
})

test('a read-only role reads and tests, and asks for what cannot be told', () => {
  expectVerdicts(
    { writes: [], harmless: ['./check.sh'] },
    {
      deny: [
        file('a'),
        file('../a'),
        'echo x > a',
        '{ ls; } >> a',
        'ls | tee a',
        'sed -i s/a/b/ a',
        'echo "$(rm a)"',
        'find . -exec rm {} +',
        'mkdir a',
        'git commit -am x',
        'git checkout .',
        'git checkout -b a',
        'gh pr create --fill',
        './check.sh > a',
        "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: a\n+a\n*** End Patch\nEOF",
      ],
      ask: [
        'python3 -c "open(1)"',
        'find . -delete',
        'sort -o a a',
        'npx eslint --fix',
        'git branch -D a',
        'git branch -r -d a',
        'git symbolic-ref HEAD refs/heads/a',
        'make -C test',
        'pnpm --filter test build',
        'gh api -X DELETE repos/a/b/labels/c',
        'curl -o a localhost',
        `awk '{print $1 > "a"}'`,
        '$X',
        'ls "',
      ],
      none: [
        file(join(root, 'memory/MEMORY.md')),
        'git --no-pager diff main...HEAD 2>&1 | head -50',
        'git branch --show-current && git log --oneline >/dev/null',
        "cd src && sed -n '1,20p' a; grep -rn 'a > b' . | awk '{print $1}'",
        'for f in $(git ls-files); do wc -l "$f"; done',
        'CI=1 npm test -- cart',
        'npx vitest run',
        'uv run pytest -q',
        'source .venv/bin/activate && pytest',
        'pnpm vitest run; yarn jest; pnpm --filter web test; npm --prefix web run -s lint; make -j4 -C web test',
        'cargo +nightly test && cargo fmt --check',
        'node -v; npm ls react; pip list',
        'git branch -r --contains abc; git tag --sort=-v:refname; git symbolic-ref --short HEAD; git reflog -5',
        'git config --global --get user.name; git submodule status; git apply --check a.patch',
        'gh -R a/b pr view 1; gh api repos/a/b/pulls/1/comments; gh search code cart',
        'while read f; do [[ -f $f ]] || continue; wc -l $f; done < list',
        `awk '{printf "%s -> %s", $1, $2}' a`,
        'curl -s -o /dev/null localhost',
        './check.sh',
      ],
    },
  )
})

test('write paths follow links, ".." and cd', () => {
  expectVerdicts(
    { writes: ['test/', '**/*.spec.ts', '!test/golden'] },
    {
      deny: [
        ...['src/a', 'test/../src/a', 'test/link/a', 'test/link/../a', 'test/dangling', 'test/golden/a'].map(file),
        file('../a.spec.ts'),
        file('.git/a.spec.ts'),
        '(cd test); touch a',
        'cd "$X" && touch a',
        'touch test/$X',
        'mv src/a test/',
        'cp test/a src',
        'git reset --hard',
        'git restore --staged --worktree src/a',
        'git checkout -b a main',
        'touch {test,src}/a',
      ],
      none: [
        ...['test/new/.a', join(worktree, 'src/a.spec.ts')].map(file),
        'cd test && echo x > a',
        'mkdir -p test/{unit,e2e} && touch test/{a,b}.js && truncate -s 0 test/a',
        'git switch -c tests && git restore --staged src/a && git reset --soft HEAD~ && gh pr create --fill',
        'mkdir -p lib && cp src/a test/',
        "sed -i -e 's/a/b/' test/a",
        `npm test && git add -A && git commit -m "$(cat <<'EOF'\nAdd tests\nEOF\n)"`,
      ],
    },
  )
})

test('the refusal of a command that rewrites every file says so', () => {
  const call = { tool_name: 'Bash', tool_input: { command: 'git stash' }, cwd: worktree }
  expect(decide({ ...USUAL, writes: ['test/'] }, call)?.reason).toContain('may not change the whole worktree.')
})

test("a role's lists of tools leave Muster's own and its memory alone", () => {
  expectVerdicts(
    { tools: ['Read', 'Bash(git diff:*)', 'Agent(Explore, Plan)', 'mcp__db'], disallowedTools: ['mcp__*__drop'] },
    {
      deny: [file('a'), 'git diff; ls', ['Agent', { subagent_type: 'other' }], ['mcp__web__get'], ['mcp__db__drop']],
      none: [['Read'], 'git diff main', ['Agent', { subagent_type: 'Plan' }], ['mcp__db__get'], ['mcp__muster__drop']],
    },
  )
  expectVerdicts(
    { tools: ['Grep'] },
    { deny: [['Read', { file_path: 'a' }], file('../memory/../a')], none: [file('../memory/a')] },
  )
})

test('a validator that refuses, is missing, crashes or hangs denies', () => {
  const { validators } = guardSettings.parse({
    validators: [
      { tool: 'sql', run: '! grep -qi drop', timeout: 60 },
      { tool: 'deaf', run: 'true', timeout: '60' },
      { tool: 'json', run: `echo '{"hookSpecificOutput":{"permissionDecision":"deny"}}'` },
      { tool: 'missing', run: './missing' },
      { tool: 'crash', run: 'kill -9 $$' },
      { command: 'psql', run: 'exec sleep 60', timeout: 0.1 },
    ],
  })
  expectVerdicts(
    { validators },
    {
      deny: [['sql', { query: 'DROP TABLE a' }], ['json'], ['missing'], ['crash'], 'ls && psql'],
      none: [['sql', { query: 'SELECT 1' }], ['deaf', { text: 'x'.repeat(1e6) }], 'ls'],
    },
  )
})

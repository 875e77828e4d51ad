// The real programs from node_modules, set up to speak only to the scripted model: no updates, no telemetry.
import { CLAUDE, CODEX, GEMINI, OPENCODE } from './paths'

export const PROGRAMS = { claude: CLAUDE, codex: CODEX, gemini: GEMINI, opencode: OPENCODE }

export function programVariables(modelUrl: string): Record<string, string> {
  return {
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_AUTH_TOKEN: 'scripted',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    GOOGLE_GEMINI_BASE_URL: modelUrl,
    GEMINI_API_KEY: 'scripted',
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    // OpenCode would install its plugin library at every first start.
    npm_config_offline: 'true',
    npm_config_registry: modelUrl,
  }
}

/** By their paths in the home. */
export function programFiles(modelUrl: string): Record<string, string> {
  return {
    '.claude.json': JSON.stringify({ hasCompletedOnboarding: true }),
    '.codex/config.toml': `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, apps = false }
# The whole sandbox is in /tmp, where Codex would otherwise let commands write.
sandbox_workspace_write.exclude_slash_tmp = true

[model_providers.scripted]
name = "scripted"
base_url = "${modelUrl}/v1"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`,
    '.gemini/settings.json': JSON.stringify({
      security: { auth: { selectedType: 'gemini-api-key' } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      tools: { useRipgrep: false },
      model: { name: 'gemini-2.5-flash' },
    }),
    '.config/opencode/opencode.json': JSON.stringify({
      model: 'scripted/model',
      enabled_providers: ['scripted'],
      provider: {
        scripted: { npm: '@ai-sdk/openai-compatible', options: { baseURL: `${modelUrl}/v1` }, models: { model: {} } },
      },
    }),
  }
}

/** `npm run test:long` adds what would not fit into a quarter of an hour on two cores. */
export const IS_LONG_RUN = Boolean(process.env.MUSTER_TEST_LONG)
/** For the cases of a test. OpenCode's start costs as much processor time as twenty of Claude Code. */
export const ifLong = (...programs: string[]): string[] => (IS_LONG_RUN ? programs : [])

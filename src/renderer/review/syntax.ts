import {
  getFiletypeFromFileName,
  registerCustomCSSVariableTheme,
  registerCustomLanguage,
  type SupportedLanguages,
} from '@pierre/diffs'
import type { WorkerInitializationRenderOptions, WorkerPoolOptions } from '@pierre/diffs/react'

/** Each is loaded when a file first needs it. */
const GRAMMARS = {
  c: () => import('shiki/langs/c.mjs'),
  cpp: () => import('shiki/langs/cpp.mjs'),
  csharp: () => import('shiki/langs/csharp.mjs'),
  css: () => import('shiki/langs/css.mjs'),
  dart: () => import('shiki/langs/dart.mjs'),
  dockerfile: () => import('shiki/langs/dockerfile.mjs'),
  elixir: () => import('shiki/langs/elixir.mjs'),
  go: () => import('shiki/langs/go.mjs'),
  graphql: () => import('shiki/langs/graphql.mjs'),
  html: () => import('shiki/langs/html.mjs'),
  java: () => import('shiki/langs/java.mjs'),
  javascript: () => import('shiki/langs/javascript.mjs'),
  json: () => import('shiki/langs/json.mjs'),
  jsonc: () => import('shiki/langs/jsonc.mjs'),
  jsx: () => import('shiki/langs/jsx.mjs'),
  kotlin: () => import('shiki/langs/kotlin.mjs'),
  lua: () => import('shiki/langs/lua.mjs'),
  makefile: () => import('shiki/langs/makefile.mjs'),
  markdown: () => import('shiki/langs/markdown.mjs'),
  php: () => import('shiki/langs/php.mjs'),
  python: () => import('shiki/langs/python.mjs'),
  ruby: () => import('shiki/langs/ruby.mjs'),
  rust: () => import('shiki/langs/rust.mjs'),
  scss: () => import('shiki/langs/scss.mjs'),
  sql: () => import('shiki/langs/sql.mjs'),
  svelte: () => import('shiki/langs/svelte.mjs'),
  swift: () => import('shiki/langs/swift.mjs'),
  toml: () => import('shiki/langs/toml.mjs'),
  tsx: () => import('shiki/langs/tsx.mjs'),
  typescript: () => import('shiki/langs/typescript.mjs'),
  vue: () => import('shiki/langs/vue.mjs'),
  xml: () => import('shiki/langs/xml.mjs'),
  yaml: () => import('shiki/langs/yaml.mjs'),
  yml: () => import('shiki/langs/yml.mjs'),
  zsh: () => import('shiki/langs/zsh.mjs'),
}

for (const [name, load] of Object.entries(GRAMMARS)) registerCustomLanguage(name, load)

/** Its colours are variables in review.css, so a change of theme colours nothing again. */
export const THEME = 'muster'
registerCustomCSSVariableTheme(THEME, {})

export function languageOf(path: string): SupportedLanguages {
  const language = getFiletypeFromFileName(path.slice(path.lastIndexOf('/') + 1))
  return language in GRAMMARS ? language : 'text'
}

/** Colouring a long file takes seconds, so none of it is done on the page's thread. */
export const SYNTAX_POOL: { poolOptions: WorkerPoolOptions; highlighterOptions: WorkerInitializationRenderOptions } = {
  poolOptions: {
    workerFactory: () => new Worker(new URL('./syntax-worker.ts', import.meta.url), { type: 'module' }),
    poolSize: 1,
    mainThreadMaxCharacters: 0,
  },
  highlighterOptions: { theme: THEME, preferredHighlighter: 'shiki-js' },
}

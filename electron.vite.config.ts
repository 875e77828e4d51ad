import react from '@vitejs/plugin-react'
import { defineConfig } from 'electron-vite'
import type { Plugin } from 'vite'
import { commandSpecs } from './src/core/commands/specs'

// CommonJS, because Node starts it faster and a sandboxed preload cannot be a module.
const commonJs = { format: 'cjs', entryFileNames: '[name].cjs', chunkFileNames: '[name]-[hash].cjs' } as const

// V8 keeps a file's text, and takes two bytes for each character if even one is beyond Latin-1.
const lean = { comments: false, charset: 'ascii' } as const

// Each file that the CLI loads adds a hundredth to its start, so what it shares with the other entries is one.
const codeSplitting = {
  groups: [
    {
      name: 'shared',
      test: /src[\\/]shared[\\/](node(?![\\/](ssh|typing))|agent|history|inbox|phone|pulls|remote|rows|teams|text)|birpc|^(?!.*node_modules).*package\.json$/,
    },
  ],
}

const input = {
  app: 'src/main/index.ts',
  cli: 'src/cli/index.ts',
  core: 'src/core/index.ts',
  'pty-host': 'src/pty-host/index.ts',
  guard: 'src/core/guards/index.ts',
  'opencode-plugin': 'src/core/programs/opencode/plugin.ts',
  'price-list': 'src/core/cost/price-list.ts',
}

const define = { COMMAND_SPECS: JSON.stringify(JSON.stringify(commandSpecs())) }

// @pierre/diffs can load every grammar and theme, and engines in WebAssembly, which the page's policy forbids.
// src/renderer/review/syntax.ts gives it all that it needs.
const unusedSyntax = /^(shiki\/(langs|wasm|engine\/oniguruma)|@pierre\/(highlights.*|theming\/themes))$/

// electron-store loads a validator at every start, which serves only its `schema` option. Muster checks with zod.
const withoutStoreValidator: Plugin = {
  name: 'without-store-validator',
  enforce: 'pre',
  resolveId: (id, importer) => (id.startsWith('ajv') && /[\\/]conf[\\/]/.test(importer ?? '') ? '\0no-ajv' : null),
  load: (id) => (id === '\0no-ajv' ? 'export const Ajv2020 = null; export default null' : null),
}

// V8 then compiles all of the page's first file at once, so all of it is in the code cache at the next start.
const compileHint: Plugin = {
  name: 'compile-hint',
  generateBundle: {
    // It counts only on the first line, which Vite would take.
    order: 'post',
    handler(_options, bundle) {
      for (const file of Object.values(bundle)) {
        if (file.type === 'chunk' && file.isEntry) file.code = `//# allFunctionsCalledOnLoad\n${file.code}`
      }
    },
  },
}

export default defineConfig({
  main: {
    define,
    plugins: [withoutStoreValidator],
    // The app runs on Electron's own Node, which is 24 in Electron 41.
    build: { target: 'node24', rollupOptions: { input, output: { ...commonJs, ...lean, codeSplitting } } },
  },
  preload: { build: { rollupOptions: { output: commonJs } } },

  renderer: {
    define,
    plugins: [react(), compileHint],
    build: { minify: true, rollupOptions: { external: unusedSyntax } },
    worker: { format: 'es', rollupOptions: { external: unusedSyntax } },
  },
})

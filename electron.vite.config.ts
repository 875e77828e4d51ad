import react from '@vitejs/plugin-react'
import { defineConfig } from 'electron-vite'
import { existsSync } from 'node:fs'
import { commandSpecs } from './src/core/commands/specs'

// CommonJS, because Node starts it faster and a sandboxed preload cannot be a module.
const commonJs = { format: 'cjs', entryFileNames: '[name].cjs', chunkFileNames: '[name]-[hash].cjs' } as const

const input = Object.fromEntries(
  Object.entries({
    app: 'src/main/index.ts',
    cli: 'src/cli/index.ts',
    core: 'src/core/index.ts',
    'pty-host': 'src/pty-host/index.ts',
  }).filter(([, file]) => existsSync(file)),
)

export default defineConfig({
  main: {
    define: { COMMAND_SPECS: JSON.stringify(commandSpecs()) },
    build: { target: 'node20', rollupOptions: { input, output: commonJs } },
  },
  ...(existsSync('src/renderer/index.html') && {
    preload: { build: { rollupOptions: { output: commonJs } } },
    renderer: { plugins: [react()], build: { minify: true } },
  }),
})

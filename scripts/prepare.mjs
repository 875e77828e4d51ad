// npm runs this before it packs or links Muster, which is also how it installs from a git URL.
import { prepareApp } from './setup.mjs'

// After `npm ci` the build is left to whatever needs it. That may be prepareApp itself, which runs `npm ci`.
if (process.env.npm_command !== 'ci') prepareApp()

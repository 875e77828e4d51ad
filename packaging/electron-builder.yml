# build.ts adds the app's id, its files and the Electron to use.

# The CLI, the guards and the pty host run from these files, and they are copied to other machines.
asar: false
# node-pty's prebuilds load in Electron as they are.
npmRebuild: false
publish: null
artifactName: muster-${version}-${os}-${arch}.${ext}
protocols:
  name: Muster
  schemes: [muster]

# The build has bundled every library but node-pty.
files: ['**/*', '!**/node_modules/**']
extraResources:
  # Whatever this system is, a host reached over SSH may need any of the Linux and macOS prebuilds.
  - from: node_modules/node-pty
    to: app/node_modules/node-pty
    filter: [package.json, LICENSE, lib/**/*.js, '!**/*.test.js', 'prebuilds/{linux,darwin}-*/**']

linux:
  # build.ts makes the archive, for which electron-builder would download a tool.
  target: dir
  executableName: muster-desktop
  icon: resources/icon.png
  extraFiles:
    - { from: packaging/muster, to: muster }

mac:
  target: [dmg, zip]
  category: public.app-category.developer-tools
  icon: resources/app-icon.png
  # Notifications need a signature over the whole bundle, and an ad-hoc one will do.
  identity: '-'
  # With an ad-hoc signature, the hardened runtime would refuse the bundle's own libraries.
  hardenedRuntime: false
  signIgnore: [prebuilds/linux-]
  extraResources:
    - { from: packaging/muster, to: muster }

win:
  target: nsis
  icon: resources/app-icon.png
  extraResources:
    - from: node_modules/node-pty/prebuilds/win32-${arch}
      to: app/node_modules/node-pty/prebuilds/win32-${arch}
      filter: ['!**/*.pdb']

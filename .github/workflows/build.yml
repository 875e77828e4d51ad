name: Build and test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 75
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 26
          cache: npm
          cache-dependency-path: '**/package-lock.json'
      - run: npm ci

      - name: Set up the test desktop
        if: runner.os == 'Linux'
        run: |
          # Ubuntu would deny Chromium's sandbox, and the tests of faults, their user namespaces.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          sudo "$(command -v node)" --input-type=module --eval \
            "const { installDebianPackages, TEST_DESKTOP } = await import('./scripts/debian.mjs'); installDebianPackages(TEST_DESKTOP)"
      - name: All tests and checks
        if: runner.os == 'Linux'
        run: .ci/run
        env:
          MUSTER_TEST_LONG: 1

      # The other tests read /proc or need an X desktop. Muster does not support Windows yet: its app builds, but
      # hooks and guards need /bin/sh.
      - name: Types, and the tests that need no particular system
        if: runner.os != 'Linux'
        run: |
          npm run lint:types
          npx vitest run --project headless test/renderer test/main test/core/assess

      - run: npm run package
      - name: The packaged command runs a terminal
        if: runner.os != 'Windows'
        run: |
          muster=$(find "$PWD/release" -type f -name muster)
          mkdir "$RUNNER_TEMP/shop"
          "$muster" project add "$RUNNER_TEMP/shop"
          "$muster" spawn shop -- echo Packaged
          "$muster" wait shop-1 --state exited --timeout 60
          "$muster" peek shop-1 | grep Packaged
          "$muster" stop
      - uses: actions/upload-artifact@v4
        with:
          name: muster-${{ runner.os }}
          path: release/muster-*
          if-no-files-found: error

name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 20 }
      - uses: actions/setup-go@v5
        with: { go-version: stable, cache: false }
      - uses: mamba-org/setup-micromamba@v2
      # The tests cover both barriers, and Ubuntu's default forbids the one that uses namespaces.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run

  # The other toolchains' set-up is written for Debian, so these run what needs Node.js and git alone.
  desktop:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run: { shell: bash }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 20 }
      - run: npm start
      # The test of Seatbelt and of Landlock: a replay with a write and a connection that must be refused.
      - run: node dist/probative.cjs doctor
      - run: npm test
      - run: npx vitest run test/cases/replay.test.ts -t '^(jest|mocha|vitest)-'
      # Without code-server, the editor tests download desktop VS Code.
      - run: ${{ runner.os == 'Linux' && 'xvfb-run -a' || '' }} npx vitest run --project editor test/editor/{package,findings,no-barrier,story}.test.ts

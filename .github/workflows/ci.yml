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
  other-platforms:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run: { shell: bash }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 20 }
      - run: npm start
      - run: node dist/probative.cjs doctor
      - run: npm test
      - run: npx vitest run test/cases/replay.test.ts -t '^(jest|mocha|vitest)-'

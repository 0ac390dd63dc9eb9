name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.name }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: lint, command: .ci/run lint }
          - { name: rust, command: .ci/run rust }
          - { name: editors, command: .ci/run editors }
          - { name: toolchains, command: .ci/run toolchains }
          - { name: install, command: 'npm run test:install' }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup toolchain install
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.name }}
      - name: Cache the editors, the linters and Maven's downloads
        uses: actions/cache@v4
        with:
          path: |
            .tools
            ~/.m2/repository
          key: tools-${{ matrix.name }}-${{ hashFiles('tests/e2e/**/*.js', 'tests/**/pom.xml') }}
          restore-keys: tools-${{ matrix.name }}-
      - name: Allow user namespaces, which the sandbox's tests need
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: ${{ matrix.command }}

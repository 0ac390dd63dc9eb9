# Builds a binary, a .vsix, an npm package and a wheel for each platform. For a tag, it attaches them to a draft release. It publishes nothing.
name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    strategy:
      matrix:
        # The oldest Ubuntu on offer, since a binary needs at least the glibc that it was built with.
        include:
          - { platform: linux-x64, runner: ubuntu-22.04 }
          - { platform: linux-arm64, runner: ubuntu-22.04-arm }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          # Linked statically, so that it needs no Visual C++ runtime.
          - { platform: win32-x64, runner: windows-2022, suffix: .exe, rustflags: -C target-feature=+crt-static }
    env:
      PLATFORM: ${{ matrix.platform }}
      BINARY: lacuna${{ matrix.suffix }}
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/setup-python@v5
        with:
          python-version: '3.12'
      - run: rustup toolchain install
      - run: cargo build --profile dist --locked
      - name: Check that the tag is the crate's version
        if: github.ref_type == 'tag'
        run: test "$("target/dist/$BINARY" --version)" = "lacuna ${GITHUB_REF_NAME#v}"
      - name: Try the binary
        run: |
          "target/dist/$BINARY" check tests/samples --fail-on error | grep untested-method
      - name: Pack the binary
        run: |
          mkdir dist
          cp LICENSE target/dist/
          tar -czf "dist/lacuna-$PLATFORM.tar.gz" -C target/dist "$BINARY" LICENSE
          npm run package -- --server "target/dist/$BINARY" --target "$PLATFORM" --out "dist/lacuna-$PLATFORM.vsix"
          python packaging/pack.py "target/dist/$BINARY" "$PLATFORM" dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum lacuna* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes lacuna* SHA256SUMS

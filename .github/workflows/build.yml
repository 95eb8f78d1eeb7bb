name: build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  # Every check, as root on Debian, where .ci/run installs what the tests need. The tests of the sandbox and of
  # the clients make namespaces, which an ordinary container may not.
  linux:
    runs-on: ubuntu-latest
    container:
      image: node:20-bookworm
      options: --init --privileged
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  # Tests that need a program which the runner lacks, such as Xvfb, say so and are skipped.
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          cache: npm
      - run: npm test

  # Each system compiles its own file, as the addons and ripgrep are installed for one system only.
  # The compile task runs the smoke test on what it has built.
  archive:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, system: linux-x64 }
          - { os: ubuntu-24.04-arm, system: linux-arm64 }
          - { os: macos-latest, system: macos-arm64 }
          - { os: windows-latest, system: windows-x64 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          cache: npm
      - if: runner.os != 'Windows'
        run: |
          npm run compile -- --output archives/codextools
          tar -czf archives/codextools-${{ matrix.system }}.tar.gz LICENSE -C archives codextools
      - if: runner.os == 'Windows'
        run: |
          npm run compile -- --target windows --output "$CODEXTOOLS_TEST_ZIP"
          npm test -- tests/release/portable_test.js
        env:
          CODEXTOOLS_TEST_ZIP: archives/codextools-windows-x64.zip
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: archives/codextools-*
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: [linux, archive]
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - name: Check that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version package.json)"
      - uses: actions/download-artifact@v4
        with:
          path: archives
          merge-multiple: true
      - run: sha256sum codextools-* > SHA256SUMS
        working-directory: archives
      - run: gh release create "$GITHUB_REF_NAME" archives/* --verify-tag --notes-file CHANGELOG.md
        env:
          GH_TOKEN: ${{ github.token }}

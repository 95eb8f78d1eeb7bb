name: build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # Each system compiles its own file, as the addons and ripgrep are installed for one system only.
  compile:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, file: codextools }
          - { os: macos-latest, file: codextools }
          - { os: windows-latest, file: codextools.exe }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          cache: npm
      - run: npm run compile -- --form native
      - run: .ci/smoke "dist/${{ matrix.file }}"
      - uses: actions/upload-artifact@v4
        with:
          name: codextools-${{ runner.os }}-${{ runner.arch }}
          path: dist/${{ matrix.file }}
          if-no-files-found: error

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

  portable:
    runs-on: windows-latest
    timeout-minutes: 20
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          cache: npm
      - run: npm run compile -- --target windows
      - run: npm test -- tests/release/portable_test.js
        env:
          CODEXTOOLS_TEST_ZIP: dist/codextools-windows-x64.zip
      - uses: actions/upload-artifact@v4
        with:
          name: codextools-Windows-portable
          path: dist/codextools-windows-x64.zip
          if-no-files-found: error

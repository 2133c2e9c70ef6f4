name: Windows

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  windows:
    runs-on: windows-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22, cache: npm }
      - run: choco install ffmpeg --no-progress
      - id: install
        run: npm ci
      # Each of these runs even if one before it has failed, so that one run shows all that is wrong.
      - name: Self-test
        run: npm run self-test
      - name: Unit tests, and the console's
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: npm test
      - name: Installer
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: npm run package
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: windows
          path: |
            self-test.txt
            test-results
            release/*.exe

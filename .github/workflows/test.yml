name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, backend: landstrip }
          - { os: macos-latest, backend: seatbelt }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - name: Install the programs that the tests run
        if: runner.os == 'macOS'
        run: brew install tmux ripgrep fd gawk jq tree
      - run: npm ci
      - name: Test the sandbox on the machine as it comes
        # Neither machine lets bubblewrap work as it comes, so the private copy must.
        run: env -u CI TEST_BACKENDS=${{ matrix.backend }} npm test -- test/sandbox/conformance.sandbox.test.ts test/sandbox/copy test/sandbox/${{ matrix.backend }}
      - name: Install micromamba, for a bubblewrap with overlays
        if: runner.os == 'Linux' && !cancelled()
        run: |
          "$CONDA/bin/conda" create --yes --quiet --prefix "$RUNNER_TEMP/micromamba" --override-channels --channel conda-forge micromamba
          echo "$RUNNER_TEMP/micromamba/bin" >> "$GITHUB_PATH"
      - name: Allow user namespaces, and run everything with no test skipped for a missing program
        if: runner.os == 'Linux' && !cancelled()
        run: |
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          .ci/run
      - name: Run all that needs no bubblewrap
        if: runner.os == 'macOS' && !cancelled()
        run: |
          unset CI
          export TEST_BACKENDS=seatbelt
          npm run check && npm test && npm run test:variants

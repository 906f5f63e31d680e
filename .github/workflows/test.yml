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
        os: [ubuntu-24.04, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      # Neither machine lets bubblewrap work as it comes, so landstrip must.
      TEST_BACKENDS: landstrip
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - name: Install the programs that the tests run
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq --no-install-recommends \
            bubblewrap tmux ripgrep fd-find gawk jq tree xxd zsh python3-pip python3-venv
      - name: Install the programs that the tests run
        if: runner.os == 'macOS'
        run: brew install tmux ripgrep fd gawk jq tree
      - run: npm ci
      - run: npm run check
      - name: Test the sandbox on the machine as it comes
        run: npm test -- test/conformance.test.ts test/landstrip
      - name: Allow user namespaces, for the tests of bubblewrap
        if: runner.os == 'Linux' && !cancelled()
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Run the whole suite
        if: ${{ !cancelled() }}
        # With CI set, a test fails where it would be skipped, and these machines have no root, and one no bubblewrap.
        run: env -u CI npm test && env -u CI npm run test:variants

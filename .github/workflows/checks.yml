name: Checks
on:
  pull_request:
  merge_group:
  push:
    branches: [main]
permissions:
  contents: read
  pull-requests: read
jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
      - uses: mamba-org/setup-micromamba@v2
      - name: Allow the user namespaces that act and Chromium run in
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - id: dtplan
        uses: ./
        with:
          run: .ci/run
      - uses: actions/upload-artifact@v7
        if: failure() && steps.dtplan.outputs.trace-path
        with:
          name: dtplan-checks-${{ github.run_attempt }}
          path: ${{ steps.dtplan.outputs.trace-path }}

  # The tests need Linux. This keeps the other platforms compiling between releases.
  archive:
    strategy:
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
      - run: scripts/release-archive v0.0.0-check dist
        shell: bash

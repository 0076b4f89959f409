# A new advisory is no fault of any pull request, so this is apart from the checks. It also runs before a release.
name: Vulnerabilities
on:
  schedule:
    - cron: "17 5 * * 1"
  pull_request:
    paths: [go.mod, go.sum]
  workflow_call:
  workflow_dispatch:
permissions:
  contents: read
jobs:
  govulncheck:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
          # Releases are built with the latest, and its libraries are checked too.
          check-latest: true
          cache: false
      - run: go run golang.org/x/vuln/cmd/govulncheck@v1.11.0 ./...

# Both events check out the default branch, so no pull request's code runs here.
name: dtplan report
on:
  workflow_run:
    workflows: [Checks, dtplan]
    types: [completed]
  issue_comment:
    types: [created]
permissions: {}
jobs:
  report:
    if: github.event_name == 'workflow_run' || github.event.issue.pull_request && startsWith(github.event.comment.body, '/')
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      actions: write
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
      - uses: ./

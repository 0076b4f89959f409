# Planning reads a pull request's code and never runs it.
name: [[.Name]]
on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]
permissions: {}
concurrency:
  group: dtplan-${{ github.event.pull_request.number }}
  cancel-in-progress: true
jobs:
  plan:
    runs-on: ubuntu-latest
    timeout-minutes: [[if .Options.Model]]20[[else]]10[[end]]
    permissions:
[[- if .Options.Model]]
      actions: read # for the saved answers
[[- end]]
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: [[action]]
[[- template "model" .Options]]

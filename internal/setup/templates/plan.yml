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
[[- if .Confirms]]
    outputs:
      confirmable: ${{ steps.dtplan.outputs.confirmable }}
[[- end]]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: [[action]]
[[- if or .Options.Model .Confirms]]
        id: dtplan
[[- end]]
[[- template "model" .Options]]
[[- if .Confirms]]
      - uses: [[upload]]
        if: steps.dtplan.outputs.confirmable == 'true'
        continue-on-error: true
        with:
          name: [[.Artifact]]
          path: ${{ steps.dtplan.outputs.plan-path }}
          overwrite: true

  # This runs the plan's tests, so pass it no secret. dtplan-report.yml posts what it finds.
  confirm:
    needs: plan
    if: needs.plan.outputs.confirmable == 'true'
    permissions:
      contents: read
    uses: ./[[.Confirms]]
[[- end]]

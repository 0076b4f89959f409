# These jobs run a pull request's code, and tests that a model may have written, so they can write nothing and get no secret.
# Their services and set-up are copied from the test jobs: keep them in step.
name: [[.Name]]
[[- if .App]]
on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]
concurrency:
  group: dtplan-confirm-${{ github.event.pull_request.number }}
  cancel-in-progress: true
permissions:
  checks: read # the App's check run holds the plan
  contents: read
[[- else]]
on: workflow_call
permissions:
  contents: read
[[- end]]
[[.Jobs]]

[[- define "confirm download"]]
uses: [[download]]
continue-on-error: true
with:
  name: [[.]]
  path: ${{ runner.temp }}/[[.]]
[[- end]]

[[- define "confirm upload"]]
uses: [[upload]]
if: steps.dtplan-confirm.outputs.confirm-path
continue-on-error: true
with:
  name: [[scalar (printf "dtplan-confirm-%s-${{ github.run_attempt }}" .)]]
  path: ${{ steps.dtplan-confirm.outputs.confirm-path }}
[[- end -]]

# These jobs run a pull request's code, so they can write nothing and store no credentials.
name: [[.Name]]
on:
  pull_request:
  merge_group:
permissions:
  contents: read
[[- if .Issues]]
  issues: read
[[- end]]
  pull-requests: read
jobs:
[[- range .Jobs]]
  [[.ID]]:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
[[- if .Setup]]
      - uses: [[.Setup]]
        with:
          [[.VersionInput]]: [[scalar .Version]]
[[- end]]
[[- $dir := .Dir]]
[[- range .Install]]
      - run: [[scalar .]]
[[- if ne $dir "."]]
        working-directory: [[scalar $dir]]
[[- end]]
[[- end]]
      - id: dtplan
        uses: [[action]]
        with:
          run: [[scalar .Run]]
[[- if ne .RunIn "."]]
          working-directory: [[scalar .RunIn]]
[[- end]]
      - uses: [[upload]]
        if: always() && steps.dtplan.outputs.verdict
        continue-on-error: true
        with:
          name: dtplan-[[.ID]]-${{ github.run_attempt }}
          path: ${{ steps.dtplan.outputs.trace-path }}
[[- end]]

# Runs a saved experiment each week. Copy it to .github/workflows, and save the plan as chaos/plan.md with:
#   dtplan chaos design ... --format markdown >chaos/plan.md
name: Chaos experiment
on:
  schedule:
    # Within working hours, when somebody can look.
    - cron: "17 10 * * 2"
  workflow_dispatch:
permissions:
  contents: read
# One fault at a time, and a later run never cuts one short.
concurrency:
  group: chaos
  cancel-in-progress: false
jobs:
  experiment:
    # Set this variable to true during an incident or a freeze.
    if: vars.CHAOS_PAUSED != 'true'
    # A runner that can reach the Toxiproxy server and the service.
    runs-on: self-hosted
    environment: staging
    # Well over the plan's duration.
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
      - run: go install github.com/org/dtplan-action/cmd/dtplan@v1
      # The job fails unless the hypothesis held. With exec, cancelling the job reaches dtplan, which rolls back.
      - id: run
        env:
          TOXIPROXY_URL: ${{ vars.TOXIPROXY_URL }}
          PROBE_URL: ${{ vars.PROBE_URL }}
        run: >-
          exec dtplan chaos run chaos/plan.md --toxiproxy "$TOXIPROXY_URL" --proxy payment --probe "$PROBE_URL"
          --result-log result.jsonl
      - id: postmortem
        if: always() && hashFiles('result.jsonl') != ''
        run: >-
          dtplan chaos postmortem --plan chaos/plan.md --result-log result.jsonl --reached-customers no --format markdown
          | tee postmortem.md >>"$GITHUB_STEP_SUMMARY"
        shell: bash
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: chaos-experiment
          path: |
            result.jsonl
            postmortem.md

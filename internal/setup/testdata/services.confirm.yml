# These jobs run a pull request's code, and tests that a model may have written, so they can write nothing and get no secret.
# Their services and set-up are copied from the test jobs: keep them in step.
name: dtplan confirm
on: workflow_call
permissions:
  contents: read
jobs:
  store:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    continue-on-error: true
    strategy:
      matrix:
        include:
          - os: ubuntu-24.04
            postgres: "17"
            flags: -race
            slow: ""
    env:
      CGO_ENABLED: 1
      PGPASSWORD: local
    services:
      postgres:
        image: postgres:${{ matrix.postgres }}
        env:
          PGPASSWORD: local
        ports:
          - "5432:5432"
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: true
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          token: ${{ github.token }}
      - if: matrix.slow != true
        run: |
          ./migrate up
          ./seed
      - uses: actions/download-artifact@v8
        continue-on-error: true
        with:
          name: plan-dtplan
          path: ${{ runner.temp }}/plan-dtplan
      - id: dtplan-confirm
        uses: org/dtplan-action@v1
        with:
          mode: confirm
          plan: ${{ runner.temp }}/plan-dtplan/plan.json
          run: go test ${{ matrix.flags }} ./...
        env:
          DSN: postgres://localhost/test
      - uses: actions/upload-artifact@v7
        if: steps.dtplan-confirm.outputs.confirm-path
        continue-on-error: true
        with:
          name: "dtplan-confirm-store-${{ github.run_attempt }}"
          path: ${{ steps.dtplan-confirm.outputs.confirm-path }}
  client:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    continue-on-error: true
    defaults:
      run:
        working-directory: client
    env:
      CGO_ENABLED: 1
    container: python:3.13
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: pip install -e .
      - uses: actions/download-artifact@v8
        continue-on-error: true
        with:
          name: plan-dtplan
          path: ${{ runner.temp }}/plan-dtplan
      - id: dtplan-confirm
        uses: org/dtplan-action@v1
        with:
          mode: confirm
          plan: ${{ runner.temp }}/plan-dtplan/plan.json
          run: pytest
          working-directory: client
      - uses: actions/upload-artifact@v7
        if: steps.dtplan-confirm.outputs.confirm-path
        continue-on-error: true
        with:
          name: "dtplan-confirm-client-${{ github.run_attempt }}"
          path: ${{ steps.dtplan-confirm.outputs.confirm-path }}

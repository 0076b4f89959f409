name: CI
on: [push, pull_request]
permissions: write-all
env:
  CGO_ENABLED: 1
  SLACK_HOOK: ${{ secrets.SLACK_HOOK }}
jobs:
  unit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: go test -short ./...
  store:
    needs: unit
    environment: staging
    strategy:
      matrix:
        os: [windows-latest, ubuntu-24.04]
        postgres: ["15", "17"]
        exclude:
          - {os: ubuntu-24.04, postgres: "15"}
        include:
          - {postgres: "17", flags: -race}
          - {os: macos-14, postgres: "16", slow: true}
    runs-on: ${{ matrix.os }}
    env: &database
      PGPASSWORD: local
      LICENCE: ${{ format('{0}', secrets.LICENCE) }}
    services:
      postgres:
        image: postgres:${{ matrix.postgres }}
        credentials: {username: builder, password: "${{ secrets.REGISTRY }}"}
        env: *database
        ports: ["5432:5432"]
    steps:
      - uses: actions/checkout@v7
        with:
          token: ${{ secrets.CLONE }}
          submodules: true
      - uses: actions/setup-go@v6
        with:
          token: ${{ secrets.GITHUB_TOKEN }}
      - {uses: aws-actions/configure-aws-credentials@v5, with: {aws-region: eu-west-1}}
      - id: fetch
        run: ./fetch-data
        env:
          TOKEN: ${{ secrets.DATA }}
      - run: tar -xf ${{ steps.fetch.outputs.file }}
      - if: matrix.slow != true
        run: |
          ./migrate up
          ./seed
      - uses: golangci/golangci-lint-action@v9
      - run: go test ${{ matrix.flags }} ./...
        env:
          DSN: postgres://localhost/test
          BILLING_KEY: ${{ secrets['BILLING'] }}
      - run: ./publish
  client:
    runs-on: ubuntu-latest
    container: python:3.13
    defaults:
      run:
        working-directory: client
    steps:
      - run: pip install -e .
      - run: pytest

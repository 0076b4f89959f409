name: C++ and Go
on: [push, pull_request]
permissions:
  contents: read
  pull-requests: read
jobs:
  unit:
    strategy:
      matrix:
        os: [ubuntu-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        working-directory: server
    steps:
    - run: go install gotest.tools/gotestsum@latest
    - run: go test -race ./...  # all of them

    # The slow ones.
    - shell: bash
      name: Integration
      run: |
        export PORT=8080

        # with a database
        gotestsum -- \
          -tags=integration ./...
      env:
        MODE: slow
    - run: $env:A = 1; go test ./...
  python:
    runs-on: ubuntu-latest
    steps:
      - run: pip install pytest
      - id: py
        working-directory: client lib
        run: >-
          python -m pytest
          -x

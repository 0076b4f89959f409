# Every key of version 1. This file must always open: add to it, and change nothing.
version: 1
ignore:
  - gen/
  - "*.pb.go"
disable: [decision-changed]
claims: [spec/*.adoc]
effects:
  store.Flush: sync
comment: when-asked
min-confidence: high
drafts: true
tests:
  - path: web/
    run: npx vitest run
  - run: go test ./...
reset: make reset-db
tracking-issues: true

# These jobs can write, so they check nothing out and run none of a pull request's code.
name: dtplan report
on:
  workflow_run:
    workflows:
[[- range .Watched]]
      - [[scalar (pattern .)]]
[[- end]]
    types: [completed]
  issue_comment:
    types: [created]
permissions: {}
jobs:
  report:
[[- if not .Confirms]]
    # The workflow [[.Plan]] posts for itself, except for forks and Dependabot.
[[- end]]
    if: >-
      [[if .Issues]]github.event_name == 'workflow_run'[[else]]contains(fromJSON('["pull_request", "pull_request_target", "merge_group"]'), github.event.workflow_run.event)[[end]]
[[- if not .Confirms]] &&
      (github.event.workflow_run.name != '[[.Plan]]' ||
      github.event.workflow_run.head_repository.full_name != github.repository ||
      github.event.workflow_run.actor.login == 'dependabot[bot]')
[[- end]]
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      actions: read
      contents: read
[[- if .Issues]]
      issues: write
[[- end]]
      pull-requests: write
    steps:
      - uses: [[action]]
        with:
          mode: report
[[- if .Options.Model]]
          # This job needs no key: it only reuses what the model has said.
[[- template "model inputs" .Options]]
[[- end]]

  command:
    if: >-
      github.event.issue.pull_request &&
      (contains(github.event.comment.body, '/plan') || contains(github.event.comment.body, '/chaos-experiment') ||
      contains(github.event.comment.body, '/trace') || contains(github.event.comment.body, '/test-trace')) &&
      github.event.comment.user.type != 'Bot'
    runs-on: ubuntu-latest
    timeout-minutes: 75 # /trace waits for the job that it has started again
    permissions:
      actions: write # /trace starts a failed job again
      contents: read
[[- if .Issues]]
      issues: write
[[- end]]
      pull-requests: write
    steps:
      - uses: [[action]]
[[- if .Options.Model]]
        id: dtplan
[[- end]]
[[- template "model" .Options]]

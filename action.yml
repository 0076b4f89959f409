name: dtplan
description: Plans tests for risky changes and traces failed tests to a proven cause. Silent when there is nothing to say.
branding:
  icon: crosshair
  color: purple

inputs:
  mode:
    description: auto (the event and the other inputs decide), plan, confirm, trace or report.
    default: auto
  github-token:
    description: The token for reading the pull request and posting. With a read-only one, results go to the job summary.
    default: ${{ github.token }}
  run:
    description: The test command. The step runs it, keeps its exit status and traces what fails. With "from", or in mode confirm, it only says how the tests were run.
  from:
    description: Logs, "go test -json" output or JUnit XML of an earlier step, one path or pattern a line.
  plan:
    description: In mode confirm, the file of the plan whose tests are run, or "app" for the App's plan. Without it, the step plans by the rules first.
  shell:
    description: What runs "run", as in a step's own "shell". bash (with -e and pipefail), sh, or either with options, as in "bash -e {0}".
    default: bash
  budget:
    description: The longest that a trace or mode confirm may take, as in 90s or 3m. With 0, failures are reported at once and traced on /trace.
    default: 3m
  working-directory:
    description: Where "run" runs and "from" is found, relative to the workspace.
    default: .
  model:
    description: A model that reads the change, as anthropic/NAME, or openai/NAME for any server with the Chat Completions API. Without one, nothing is sent anywhere.
  model-url:
    description: The base address of the model's API, if it is not the provider's own.
  model-key:
    description: The model's key, from a secret. Give it to no job that runs tests.
  leg:
    description: What tells this job from others of its name in the trace comment, as text or JSON.
    default: ${{ toJSON(matrix) }}

outputs:
  plan-path:
    description: The plan, as a JSON file. Empty if none was made.
    value: ${{ steps.dtplan.outputs.plan-path }}
  confirmable:
    description: '"true" if the plan has a risk, a test or Go code for mode confirm to work on; otherwise "false".'
    value: ${{ steps.dtplan.outputs.confirmable }}
  confirm-path:
    description: What mode confirm found, as a JSON file. Upload it for mode report or the App to post.
    value: ${{ steps.dtplan.outputs.confirm-path }}
  trace-path:
    description: The trace, as a JSON file. Upload it for mode report or the App to post.
    value: ${{ steps.dtplan.outputs.trace-path }}
  answers-path:
    description: The model's answer, as a JSON file. Upload it as answers-dtplan-NUMBER, and a quiet pull request is not paid for twice.
    value: ${{ steps.dtplan.outputs.answers-path }}
  comment-url:
    description: The address of the comment. Empty if there is none.
    value: ${{ steps.dtplan.outputs.comment-url }}
  quiet:
    description: '"true" if the plan has no risk worth a comment, no defect was reproduced, or no test failed; otherwise "false".'
    value: ${{ steps.dtplan.outputs.quiet }}
  verdict:
    description: The gravest verdict of the trace (build-failed, broken, flaky, not-reproduced, not-run). Empty if nothing failed. In mode confirm, the first of reproduced, not-reproduced, invalid-test and not-run that a hypothesis got.
    value: ${{ steps.dtplan.outputs.verdict }}

runs:
  using: composite
  steps:
    - id: dtplan
      shell: bash
      # Inputs go through the environment, never into the script's text.
      env:
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_RUN: ${{ inputs.run }}
        INPUT_FROM: ${{ inputs.from }}
        INPUT_PLAN: ${{ inputs.plan }}
        INPUT_SHELL: ${{ inputs.shell }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_MODEL_URL: ${{ inputs.model-url }}
        INPUT_MODEL_KEY: ${{ inputs.model-key }}
        INPUT_LEG: ${{ inputs.leg }}
        DTPLAN_JOB_STATUS: ${{ job.status }}
      run: exec bash "$GITHUB_ACTION_PATH/action/run.sh"

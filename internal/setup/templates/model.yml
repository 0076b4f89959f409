[[- /* The inputs of a step that plans with a model, and the step that keeps the answer. */ -]]
[[- define "model inputs"]]
          model: [[scalar .Model]]
[[- if .ModelURL]]
          model-url: [[scalar .ModelURL]]
[[- end]]
[[- end]]

[[- define "model"]]
[[- if .Model]]
        with:
[[- template "model inputs" .]]
          model-key: ${{ secrets.DTPLAN_MODEL_KEY }}
      # With this, an unchanged change is not paid for twice.
      - uses: [[upload]]
        if: steps.dtplan.outputs.answers-path
        continue-on-error: true
        with:
          name: answers-dtplan-${{ github.event.pull_request.number || github.event.issue.number }}
          path: ${{ steps.dtplan.outputs.answers-path }}
          overwrite: true
          retention-days: 30
[[- end]]
[[- end]]

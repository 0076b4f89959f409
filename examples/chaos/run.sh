#!/usr/bin/env bash
# Designs, reviews, runs and writes up an experiment on the shop beside this script, all on loopback.
# Arguments go to "dtplan chaos design": try --magnitude +700ms (refuted) or --magnitude +2s (aborted).
set -euo pipefail
cd "$(dirname "$0")"
out="${OUT:-$(mktemp -d)}"
go build -o "$out/shop" .
if [ -z "${DTPLAN:-}" ]; then
  DTPLAN="$out/dtplan"
  go build -o "$DTPLAN" ../../cmd/dtplan
fi

mkfifo "$out/addresses"
"$out/shop" >"$out/addresses" &
trap 'kill $!' EXIT
read -r checkout proxy payment <"$out/addresses"

"$DTPLAN" chaos design --target checkout --dependency payment --hypothesis "p99 < 500ms when payment slows" \
  --attack latency --magnitude +200ms --abort-if "p99 > 1000ms OR error_rate > +1pp" \
  --traffic-share 25% --duration-min 5s --format markdown "$@" >"$out/plan.md"
"$DTPLAN" chaos review "$out/plan.md"

# An experiment that is refuted or aborted gets its postmortem too.
status=0
"$DTPLAN" chaos run "$out/plan.md" --listen "$proxy" --upstream "$payment" --probe "$checkout" --interval 1s \
  --result-log "$out/result.jsonl" || status=$?
"$DTPLAN" chaos postmortem --plan "$out/plan.md" --result-log "$out/result.jsonl" --reached-customers no \
  --format markdown | tee "$out/postmortem.md"
echo "The plan, the result log and the postmortem are in $out" >&2
exit "$status"

#!/usr/bin/env bash
# Gets the dtplan of this Action's own version, once in a job, and runs it. The job's PATH, toolchain and checkout stay as they are.
set -uo pipefail

source_dir="$(cd -P "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
temp="${RUNNER_TEMP:-${TMPDIR:-/tmp}}"
program=dtplan
if [ "${RUNNER_OS:-}" = Windows ]; then
  temp="$(cygpath -u "$temp")" program=dtplan.exe
fi
bin="$temp/dtplan-bin-$(printf %s "$source_dir" | cksum | cut -d' ' -f1)"

warn() { echo "::warning title=dtplan::$*"; }

platform() {
  case "${RUNNER_OS:-}" in Linux) printf linux ;; macOS) printf darwin ;; Windows) printf windows ;; *) printf other ;; esac
  case "${RUNNER_ARCH:-}" in X64) printf _amd64 ;; ARM64) printf _arm64 ;; *) printf _other ;; esac
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -c1-64
}

# Only a release's commit has release.txt, with a checksum and an address on each line. So whoever pins the Action
# to a commit pins the binary too, whatever becomes of the files at that address.
download() (
  sum='' address=''
  read -r sum address < <(grep -s "_$(platform)\.tar\.gz" "$source_dir/action/release.txt" | tr -d '\r') || exit 1
  scratch="$(mktemp -d "$temp/dtplan-download-XXXXXX")" && cd "$scratch" || exit 1
  trap 'rm -rf "$scratch"' EXIT
  if ! curl --fail --silent --show-error --location --retry 2 --connect-timeout 10 --max-time 120 --output archive.tar.gz "$address"; then
    problem="could not be downloaded"
  elif [ "$(sha256 <archive.tar.gz)" != "$sum" ]; then
    problem="does not have the checksum that this release recorded, and was not used"
  elif ! { tar -xzf archive.tar.gz "$program" && "./$program" version; }; then
    problem="does not run on this machine"
  else
    mkdir -p "$bin" && mv "$program" "$bin/"
    exit
  fi
  warn "$address $problem. Building dtplan from source instead."
  exit 1
)

find_go() {
  local candidate
  for candidate in "$(command -v go)" "${RUNNER_TOOL_CACHE:-}"/go/*/*/bin/go; do
    # From 1.21 on, Go fetches the newer toolchain that a module asks for.
    if [ -x "$candidate" ] && (cd / && GOTOOLCHAIN=local "$candidate" version) | grep -Eq 'go1\.(2[1-9]|[3-9][0-9])'; then
      echo "$candidate"
      return
    fi
  done
  echo "dtplan is built with Go 1.21 or later; add actions/setup-go before this step." >&2
  return 1
}

build() (
  # What the job sets for its own Go code must not shape this build.
  unset GOOS GOARCH GOEXPERIMENT GOROOT CGO_ENABLED
  go="$(find_go)" && cd "$source_dir" && echo "Building dtplan from source." &&
    GOFLAGS=-mod=readonly GOWORK=off GOTOOLCHAIN=auto "$go" build -buildvcs=false -ldflags=-w -o "$bin/$program" ./cmd/dtplan
)

wraps_tests() { [ -n "${INPUT_RUN:-}" ] && [ -z "${INPUT_FROM:-}" ] && [[ "${INPUT_MODE:-}" != *[Cc][Oo][Nn][Ff][Ii][Rr][Mm]* ]]; }

run_tests_alone() {
  case "${GITHUB_EVENT_NAME:-}" in pull_request_target | issue_comment | workflow_run)
    echo "::error title=dtplan::No tests are run on the event $GITHUB_EVENT_NAME without dtplan to check that this is safe."
    exit 2
    ;;
  esac
  local shell
  case "${INPUT_SHELL:-bash}" in
    bash) shell=(bash --noprofile --norc -eo pipefail) ;;
    sh) shell=(sh -e) ;;
    *) read -ra shell <<<"${INPUT_SHELL%'{0}'}" ;;
  esac
  cd "${INPUT_WORKING_DIRECTORY:-.}" && env -u INPUT_GITHUB_TOKEN -u INPUT_MODEL_KEY -u DTPLAN_MODEL_KEY "${shell[@]}" -c "$INPUT_RUN" || exit
  if [[ "${GITHUB_EVENT_NAME:-}" == pull_request && "${GITHUB_RUN_ATTEMPT:-1}" != 1 && "${GITHUB_TRIGGERING_ACTOR:-}" == *"[bot]" ]]; then
    echo "::error title=dtplan::/trace may have started this attempt, so it stays red. To let it pass, run the job again from its page."
    exit 1
  fi
}

if [ ! -x "$bin/$program" ] && ! download && ! build; then
  warn "dtplan could not be installed, so this step goes on without it. The log says why."
  if wraps_tests; then run_tests_alone; fi
  exit 0
fi

if wraps_tests; then
  exec "$bin/$program" action
fi

# The runner signals only this shell, which passes that on so that a trace can post what it knows.
"$bin/$program" action &
child=$!
trap 'kill -TERM "$child"; wait "$child"; exit 130' INT TERM
wait "$child"
status=$?
if [ "$status" -ne 0 ] && [ "$status" -ne 2 ]; then
  warn "dtplan ended with status $status, which does not fail this step."
  exit 0
fi
exit "$status"

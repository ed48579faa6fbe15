# shellcheck shell=bash
# What .ci/run and .ci/full share. Each ends with `finish`, whose line counts Bazel's test targets,
# and each other command as one more. Only a target for another CPU counts as skipped.
set -uo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
log=$(mktemp)
trap 'rm -f "$log"' EXIT
trap 'tools/bazel shutdown; exit 130' INT TERM
passed=0 failed=0 skipped=0

# Counts a failure to install them.
debian_packages() {
  dpkg --status "$@" >/dev/null 2>&1 && return
  local root=()
  ((EUID == 0)) || root=(sudo --non-interactive)
  "${root[@]}" apt-get update --quiet=2 &&
    "${root[@]}" apt-get install --quiet=2 --no-install-recommends "$@" && return
  failed=$((failed + 1))
  return 1
}

check() {
  if "$@"; then passed=$((passed + 1)); else failed=$((failed + 1)); fi
}

bazel_test() {
  tools/bazel test "$@" 2>&1 | tee "$log"
  local status=${PIPESTATUS[0]} targets=0 passing=0 summary
  # For example "Executed 3 out of 6 tests: 4 tests pass, 1 fails locally and 1 was skipped."
  summary=$(grep '^Executed [0-9]* out of ' "$log" | tail -n 1)
  [[ $summary =~ out\ of\ ([0-9]+) ]] && targets=${BASH_REMATCH[1]}
  [[ $summary =~ ([0-9]+)\ tests?\ pass ]] && passing=${BASH_REMATCH[1]}
  passed=$((passed + passing))
  if ((status == 0 && passing > 0)); then
    skipped=$((skipped + targets - passing))
  else
    # A target that is no test can fail to build, and Bazel can fail before it runs any.
    failed=$((failed + (targets > passing ? targets - passing : 1)))
  fi
}

finish() {
  tools/bazel shutdown
  echo "$passed passed, $failed failed, $skipped skipped"
  exit $((failed != 0))
}

#!/bin/bash
# sanitize.sh BUILD [VARIANT...]: runs the quick conformance suite of our variants, or of those named, under each
# tool of compute-sanitizer. --bare takes away the guards and poison that would hide faults from them.
set -euo pipefail
build=$1
shift
sanitizer=${COMPUTE_SANITIZER:-compute-sanitizer}
command -v "$sanitizer" >/dev/null || { echo "sanitize: $sanitizer is not on PATH; it comes with the CUDA toolkit" >&2; exit 2; }
listing=$("$build/sortlab" list --backend cuda)
[ $# -gt 0 ] || set -- $(sed -n 's/^\([A-Za-z0-9_]*\) ([a-z]*): .*/\1/p' <<<"$listing" | sort -u)

check() {
  local log=$build/sanitize/$2.$1.log
  if "$sanitizer" --tool "$1" --target-processes all --error-exitcode 1 --print-limit 5 \
    "$build/sortlab" verify --backend cuda --bare --quick --timeout 600 --variant "$2" >"$log" 2>&1 &&
    grep -qE 'SUMMARY: 0 (errors|hazards)' "$log"; then
    echo "clean   $1 $2: $(grep ' verified,' "$log")"
  else
    echo "FAILED  $1 $2: see $log"
  fi
}

cores=$(nproc)
export build sanitizer OMP_NUM_THREADS=1
export -f check
mkdir -p "$build/sanitize"
for tool in ${TOOLS:-racecheck initcheck memcheck synccheck}; do printf "$tool %s\n" "$@"; done |
  xargs -P "$cores" -L1 bash -c 'check "$0" "$1"' | tee "$build/sanitize/summary.txt"
! grep -q '^FAILED' "$build/sanitize/summary.txt"

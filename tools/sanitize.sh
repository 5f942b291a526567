#!/bin/bash
# sanitize.sh BUILD [VARIANT...]: runs the quick conformance suite of our variants, or of those named, under each
# tool of compute-sanitizer. --bare takes away the guards and poison that would hide faults from them.
set -euo pipefail
build=$1
shift
sanitizer=${COMPUTE_SANITIZER:-compute-sanitizer}
command -v "$sanitizer" >/dev/null || { echo "sanitize: $sanitizer is not on PATH; it comes with the CUDA toolkit" >&2; exit 2; }
listing=$("$build/sortlab" list --backend cuda ${LOAD:+--load "$LOAD"})
[ $# -gt 0 ] || set -- $(sed -n 's/^\([A-Za-z0-9_]*\) ([a-z]*): .*/\1/p' <<<"$listing" | sort -u)
variants=("$@")

# check TOOL PART PARTS
check() {
  local log=$build/sanitize/$1-$2.log share='' i
  for ((i = $2; i < ${#variants[@]}; i += $3)); do share+=${share:+,}${variants[i]}; done
  [ -n "$share" ] || return 0
  if "$sanitizer" --tool "$1" --target-processes all --error-exitcode 1 --print-limit 5 \
    "$build/sortlab" verify --backend cuda --bare --quick --timeout 600 --variant "$share" ${LOAD:+--load "$LOAD"} >"$log" 2>&1 &&
    grep -qE 'SUMMARY: 0 (errors|hazards)' "$log"; then
    echo "clean   $1: $(grep ' verified,' "$log")"
  else
    echo "FAILED  $1: see $log"
  fi
}

mkdir -p "$build/sanitize"
# Processes take turns on the GPU, so only racecheck, which is by far the slowest, is split.
{
  for tool in ${TOOLS:-memcheck racecheck initcheck synccheck}; do
    parts=$([ "$tool" = racecheck ] && echo 8 || echo 1)
    for ((part = 0; part < parts; ++part)); do check "$tool" $part "$parts" & done
  done
  wait
} | tee "$build/sanitize/summary.txt"
! grep -q '^FAILED' "$build/sanitize/summary.txt"

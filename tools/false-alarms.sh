#!/bin/sh
# false-alarms.sh BUILD OUT: measures `sortlab compare` on this GPU. Two runs of one build should differ nowhere,
# and a third, in which tests/slowed.cu adds 3% to every time, should be slower wherever that is above the noise.
set -eu
build=$1 out=$2
for run in first:0 second:0 slowed:3; do
  SORTLAB_SLOWDOWN=${run#*:} "$build/sortlab" experiment tools/false_alarms.ini --backend cuda --load "$build/slowed.so" \
    --out "$out/${run%:*}" >/dev/null
done
for run in second slowed; do
  "$build/sortlab" compare "$out/first" "$out/$run" --markdown >"$out/$run.md" || [ $? = 1 ]
done
awk -F' *[|] *' '
  /ref time/ { for (i = 1; i <= NF; ++i) if ($i == "ref time") time = i; next }
  !/ us \|/ { next }
  { verdict = $(NF - 1) }
  FILENAME ~ /second.md$/ { ++cases; alarms += verdict == "faster" || verdict == "slower"; unclear += verdict == "unclear" }
  FILENAME ~ /slowed.md$/ && $time + 0 > 100 { ++long; found += verdict == "slower" }
  END {
    printf "one build twice: %d of %d cases faster or slower, and %d unclear\n", alarms, cases, unclear
    printf "3%% slower: found in %d of the %d cases above 100 us\n", found, long
  }' "$out/second.md" "$out/slowed.md"

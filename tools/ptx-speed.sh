#!/bin/sh
# ptx-speed.sh SORTLAB ARCH: the interpreter's speed on one core, with all checks on. The time is that of a whole
# `verify`, and only one of its calls is counted, so each rate is a lower bound.
set -eu
sortlab=$1 arch=$2
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
for axes in 'radix_one_pass --n 2^18' 'merge_sort_skip --n 2^18' 'bitonic_prefix --n 128 --rows 8192 --value index'; do
  rm -rf "$folder/run"
  # The axes are several words.
  set -- --backend ptx --arch "$arch" --variant $axes
  "$sortlab" profile "$@" --out "$folder/run" >"$folder/log" 2>&1 || { cat "$folder/log"; exit 1; }
  start=$(date +%s.%N)
  OMP_NUM_THREADS=1 "$sortlab" verify "$@" >/dev/null 2>&1
  "${PYTHON:-python3}" - "$folder/run/kernels.csv" "$axes" "$start" "$(date +%s.%N)" <<'END'
import csv, sys
path, axes, start, end = sys.argv[1:]
count = sum(int(row["thread_instructions"] or 0) for row in csv.DictReader(open(path)))
print(f"{axes}: {count / (float(end) - float(start)) / 1e6:.0f} million thread-instructions a second")
END
done

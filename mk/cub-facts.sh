#!/bin/sh
# cub-facts.sh version|digest FOLDER...: prints that of the CUB in the first of the folders that holds one.
set -eu
fact=$1
shift
for folder in "$@"; do
  [ -f "$folder/cub/version.cuh" ] || continue
  cd "$folder"
  if [ "$fact" = version ]; then
    awk '$1 == "#define" && $2 == "CUB_VERSION" { printf "%d.%d.%d\n", $3 / 100000, $3 / 100 % 1000, $3 % 100 }' cub/version.cuh
  else
    find -L cub -name '*.cuh' -print0 | LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum | cut -c1-16
  fi
  break
done

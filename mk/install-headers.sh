#!/bin/sh
# install-headers.sh VERSION ROOT: copies sortlab.h, the C++ headers and the CMake package into ROOT.
set -eu
version=$1 root=$2
install -D -m 644 -t "$root/include" algos/sortlab.h
install -D -m 644 -t "$root/lib/cmake/sortlab" mk/cmake/sortlabConfig.cmake
sed "s/@VERSION@/$version/" mk/cmake/sortlabConfigVersion.cmake >"$root/lib/cmake/sortlab/sortlabConfigVersion.cmake"
# They include each other as sortlab/..., so that a program needs only ROOT/include on its path.
for header in $(cd algos && find core primitives block device sort sortlab -name '*.cuh' -o -name '*.h' -o -name '*.inc' && echo merge/choices.inc); do
  sed -E 's,^#include "(core|primitives|block|device|sort|merge)/,#include "sortlab/\1/,' "algos/$header" |
    install -D -m 644 /dev/stdin "$root/include/sortlab/${header#sortlab/}"
done

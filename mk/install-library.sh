#!/bin/sh
# install-library.sh BUILD VERSION ROOT: copies libsortlab, its header and its CMake package into ROOT.
set -eu
build=$1 version=$2 root=$3
install -d "$root/include" "$root/lib/cmake/sortlab"
install -m 644 algos/sortlab.h "$root/include"
install -m 755 "$build/libsortlab.so" "$root/lib/libsortlab.so.1"
ln -sf libsortlab.so.1 "$root/lib/libsortlab.so"
install -m 644 mk/cmake/sortlabConfig.cmake "$root/lib/cmake/sortlab"
sed "s/@VERSION@/$version/" mk/cmake/sortlabConfigVersion.cmake >"$root/lib/cmake/sortlab/sortlabConfigVersion.cmake"

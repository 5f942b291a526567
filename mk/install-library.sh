#!/bin/sh
# install-library.sh BUILD ROOT: copies libsortlab into ROOT.
set -eu
build=$1 root=$2
install -D -m 755 "$build/libsortlab.so" "$root/lib/libsortlab.so.1"
ln -sf libsortlab.so.1 "$root/lib/libsortlab.so"

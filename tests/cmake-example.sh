#!/bin/sh
# cmake-example.sh BUILD NVCC: builds the example outside the checkout, against a prefix that was moved, and runs it.
set -eu
command -v cmake >/dev/null || { echo 'there is no cmake, so the CMake package is not tested'; exit; }
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
mk/install-library.sh "$1" 1.0 "$folder/first"
mv "$folder/first" "$folder/moved"
cp -r examples "$folder/source"
unset MAKEFLAGS
cmake -S "$folder/source" -B "$folder/build" -DCMAKE_PREFIX_PATH="$folder/moved" \
  -DCUDAToolkit_ROOT="$(dirname "$(command -v "$2")")/.." >/dev/null
cmake --build "$folder/build" >/dev/null
if [ -n "$(mk/gpu-arch.sh)" ]; then expected='^-1 came from 1$'; else expected='^CUDA: '; fi
"$folder/build/argsort" 2>&1 | grep -q "$expected"
echo 'the example builds with CMake, and starts'

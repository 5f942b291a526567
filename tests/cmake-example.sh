#!/bin/sh
# cmake-example.sh BUILD NVCC: builds the examples outside the checkout, against a prefix that was moved, and runs them.
set -eu
command -v cmake >/dev/null || { echo 'there is no cmake, so the CMake package is not tested'; exit; }
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
mk/install-headers.sh 2.0 "$folder/first"
mk/install-library.sh "$1" "$folder/first"
mv "$folder/first" "$folder/moved"
cp -r examples "$folder/source"
unset MAKEFLAGS
cmake -S "$folder/source" -B "$folder/build" -DCMAKE_PREFIX_PATH="$folder/moved" \
  -DCMAKE_CUDA_COMPILER="$(command -v "$2")" -DCUDAToolkit_ROOT="$(dirname "$(command -v "$2")")/.." >/dev/null
cmake --build "$folder/build" >/dev/null
if [ -n "$(mk/gpu-arch.sh)" ]; then expected='^-1 came from 1$'; else expected='^CUDA: '; fi
"$folder/build/argsort" 2>&1 | grep -q "$expected"
[ -n "$(mk/gpu-arch.sh)" ] && expected='^nearest: 2$'
"$folder/build/nearest" 2>&1 | grep -q "$expected"
finds() {
  printf 'cmake_minimum_required(VERSION 3.19)\nproject(p C)\nfind_package(sortlab %s REQUIRED)\n' "$1" >"$folder/source/CMakeLists.txt"
  cmake "$folder/build" >/dev/null 2>&1
}
finds 1.0 && finds 1.5...2.0 && ! finds '1.5...<2.0' && ! finds 0.1...1.9 && ! finds 2.1...3 ||
  { echo 'a version or a range of versions is misread' >&2; exit 1; }
echo 'the examples build with CMake, and start'

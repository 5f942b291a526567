#!/bin/bash
# compile.sh SOURCE OBJECT 'CXX' NVCC FLAGS...: compiles a variant's file with nvcc, together with whatever it declares
# by SORTLAB_FLAGS, SORTLAB_INCLUDE and SORTLAB_SOURCES, into one object that cannot break the library that it joins.
set -euo pipefail
source=$1 object=$2 cxx=$3
shift 3
here=$(dirname "$0") parts=$(mktemp -d)
trap 'rm -rf "$parts"' EXIT
rm -f "$object"
mapfile -t flags < <("$here/declared.sh" FLAGS "$source")
mapfile -t others < <("$here/declared.sh" SOURCES "$source")

"$@" "${flags[@]}" -MMD -MP -MF "${object%.o}.d" -MT "$object" -c -o "$parts/${source##*/}" "$source"
for i in "${!others[@]}"; do
  "$@" "${flags[@]}" -MMD -MP -MF "$parts/.d" -MT "$object" -c -o "$parts/$i.o" "${others[i]}"
  cat "$parts/.d" >>"${object%.o}.d"
done
ld -r -o "$parts/.whole" "$parts"/*

# Other people's names stay private, so that two objects may hold the same kernel.
nm -g --defined-only "$parts/.whole" | awk '$2 ~ /[TDBR]/ && $3 !~ /sortlab/ { print $3 } END { print "none" }' >"$parts/.names"
objcopy --localize-symbols="$parts/.names" "$parts/.whole"

# The backend provides CUDA's runtime and sortlab's own names. Anything else that is missing is this file's error.
nm -u "$parts/.whole" | awk '$2 ~ /^(__)?cuda|sortlab/ { print "--ignore-unresolved-symbol=" $2 }' >"$parts/.provided"
$cxx -shared -s -Wl,-z,defs,@"$parts/.provided" -o "$parts/.so" "$parts/.whole" 2>"$parts/.errors" || {
  grep -o 'undefined reference.*' "$parts/.errors" | sort -u | while read -r error; do echo "$source: $error"; done >&2 ||
    cat "$parts/.errors" >&2
  echo "$source does not link; SORTLAB_SOURCES adds the files that it needs" >&2
  exit 1
}
mv "$parts/.whole" "$object"

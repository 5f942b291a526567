#!/bin/bash
# mutants.sh BUILD ARCH COUNT SEED EFFORT [FILE...]: measures the checker. Each of COUNT mutants is a copy of a right
# variant with one seeded change to its source. It is verified on emu and ptx by the suite alone, at the default
# effort and, if it survives both, at EFFORT. Mutants may hang, so they never run on a GPU.
set -euo pipefail
build=$(realpath "$1") arch=$2 count=$3 seed=$4 effort=$5
shift 5
[ $# -gt 0 ] || set -- $(find algos/{primitives,sort,top_k,merge,partition} -name '*.cu*' | sort)

# KIND PATTERN REPLACEMENT, with ~ for a space.
CHANGES='comparison ~<~ ~<=~
comparison ~<=~ ~<~
comparison ~>~ ~>=~
comparison ~>=~ ~>~
comparison ~&&~ ~||~
constant ~[-+]~1\b ~
constant \b32\b 31
constant =~0\b =~1
width \b[iu]64\b u16
width \b(u32|int)~ u16~
barrier __sync(threads|warp)\(\) (void)0
fence (__threadfence|wait_for_previous_kernel|wait_for_async_copies)\(\) (void)0
memset \bfill_bytes\( if~(false)~fill_bytes('

seeded_order() { sort --random-sort --random-source=<(yes "$seed$1"); }

# Prints "KIND PATTERN REPLACEMENT FILE LINE" for every place. The kinds take turns, so that rare ones are tried too.
list_places() {
  local kind pattern replacement
  while read -r kind pattern replacement; do
    { grep -HnE "^[^/#]*${pattern//\~/ }" "$@" || true; } | { grep -v -e static_assert -e '// only for speed' || true; } |
      while IFS=: read -r file line _; do echo "$kind $pattern $replacement $file $line"; done
  done <<<"$CHANGES" | seeded_order places | awk '{ print ++turn[$1], $0 }' | sort -n -s | cut -d' ' -f2-
}

# The variants of a file, or of one of the files that include it.
variants_using() {
  local source
  for source in "$1" $(grep -rlF --include='*.d' "${1%.cu}" "$build/emu/algos" | sed "s|^$build/emu/||; s|\..*|.cu|" | seeded_order "$2"); do
    mk/variants-in.sh "$source" | cut -d' ' -f2 | paste -sd, | grep . && return
  done
}

fate_at() {
  local status=0
  mk/verify.sh build/sortlab "$arch" 'emu ptx' --variant "$variants" --fail-fast --effort "$1" >verify.log 2>&1 || status=$?
  [ $status -le 1 ] || { cat verify.log >&2 && exit $status; }
  [ $status = 1 ] && echo killed || echo survived
}

copy=$build/mutants log=$build/mutants.txt origin=$PWD
mkdir -p "$copy" && : >"$log"
rm -rf "$copy/algos" && cp -rp Makefile mk algos ref harness "$copy"
cd "$copy"
ours=$(grep -rl --include='*.cu' '^SORTLAB_VARIANT(' algos | grep -v /peers/)
while [ "$(wc -l <"$log")" -lt "$count" ] && read -r -u 3 kind pattern replacement file line; do
  variants=$(variants_using "$file" "$line") || continue
  needed=$(mk/needed-files.sh "$variants" $ours algos/merge/merge_kernels.cu | tr '\n' ' ')
  sed -i -E "${line}s#${pattern//\~/ }#${replacement//\~/ }#" "$file"
  if make emu ptx BUILD=build WERROR= ARCH="$arch" OUR_VARIANTS="$needed" SHARED_KERNELS= PEERS= >build.log 2>&1; then
    suite=$(fate_at 0)
    default=$(fate_at 1)
    longer=killed
    [ "$suite$default" != survivedsurvived ] || longer=$(fate_at "$effort")
    echo "$suite $default $longer $kind $file:$line $(sed -n "${line}s/^ *//p" "$file")" | tee -a "$log"
  fi
  cp "$origin/$file" "$file"
done 3< <(list_places "$@")
awk -v effort="$effort" '{ suite += $1 == "killed"; usual += $2 == "killed"; any += $3 == "killed" }
  END { printf "of %d mutants, %d were killed at an effort of up to %s: %d by default, and %d by the suite alone\n",
        NR, any, effort, usual, suite }' "$log"

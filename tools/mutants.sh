#!/bin/bash
# mutants.sh BUILD ARCH SOURCE COUNT SEED EFFORT: measures the checker on COUNT mutants of the variant in SOURCE. Each
# has one seeded change to one line. It prints a line for each, which starts with the first stage that killed it:
# suite, default, longer (at EFFORT), or survived; or unbuilt, if gcc compiles it and nvcc does not. Mutants may hang,
# so they never run on a GPU.
#
# Most mutants die in the quick suite. A survivor would cost a whole search, so the rest are verified together, in one
# build that has all their changes. When that build fails, the failing case is replayed on each mutant alone.
set -euo pipefail
build=$(realpath "$1") arch=$2 source=$3 count=$4 seed=$5 effort=$6
origin=$PWD variant=$(basename "$source" .cu)
export OMP_NUM_THREADS=1 MAKEFLAGS=

# KIND PATTERN REPLACEMENT, with ~ for a space.
CHANGES='comparison ~<~ ~<=~
comparison ~<=~ ~<~
comparison ~>~ ~>=~
comparison ~>=~ ~>~
comparison ~&&~ ~||~
constant ~[-+]~1\b ~
constant \b32\b 31
constant ~=~0\b ~=~1
width \b[iu]64~ u16~
width \b(u32|int)~ u16~
barrier __sync(threads|warp)\(\) (void)0
fence (__threadfence|wait_for_previous_kernel|wait_for_async_copies)\(\) (void)0
memset \bfill_bytes\( if~(false)~fill_bytes('

# The headers that a file includes from the variant's folder, block/ and device/, at any depth, and the primitives that those include.
files_of() {
  echo "$1"
  local header
  for header in $(sed -n 's|^#include "\(.*\)"|algos/\1|p' "$1"); do
    case $header in "${source%/*}"/* | algos/block/* | algos/device/*) files_of "$header" ;; algos/primitives/*) echo "$header" ;; esac
  done
}

# Prints "KIND PATTERN REPLACEMENT FILE LINE", once for a line. The kinds take turns, so that rare ones are tried too.
list_places() {
  local kind pattern replacement
  while read -r kind pattern replacement; do
    { grep -HnE "^[^/#]*${pattern//\~/ }" "$@" || true; } | { grep -vE 'static_assert|template <' || true; } |
      while IFS=: read -r file line _; do echo "$kind $pattern $replacement $file $line"; done
  done <<<"$CHANGES" | sort --random-sort --random-source=<(yes "$seed") |
    awk '!seen[$4, $5]++ { print ++turn[$1], $0 }' | sort -n -s | cut -d' ' -f2-
}

# build_mutant BACKEND NUMBER...: builds the changes of those mutants together.
build_mutant() {
  local backend=$1 number pattern replacement file line
  shift
  rm -rf changed && cp -r "$origin/algos" changed
  for number in "$@"; do
    read -r _ pattern replacement file line <<<"${places[number]}"
    sed -i -E "${line}s#${pattern//\~/ }#${replacement//\~/ }#" "changed/${file#algos/}"
  done
  for file in $files; do cmp -s "changed/${file#algos/}" "$file" || cp "changed/${file#algos/}" "$file"; done
  make -j1 "$backend" BUILD=build WERROR="${WERROR:-}" CXXFLAGS=-w NVCCFLAGS=-w ARCH="$arch" OUR_VARIANTS="$needed" \
    PEERS= SHARED_KERNELS="$shared" >>build.log 2>&1 && [ -z "$(find build -name '*.nvcc-only')" ]
}

# Keeps a copy of what has just been built, for replays.
keep_as() { mkdir -p "$1" && (cd build && cp -rp --parents sortlab libsortlab_$2.so $([ "$2" = emu ] || echo "ptx/$arch/variants.so") "../$1"); }

# passes COMMAND...: any status but a verdict's ends the script.
passes() {
  local status=0
  "$@" >verify.log 2>&1 || status=$?
  [ $status -le 1 ] || { cat verify.log >&2 && exit $status; }
  return $status
}

verifies() {
  passes build/sortlab verify --op "$op" --variant "$variant" --backend "$1" --fail-fast --json verdict.json "${@:2}" \
    $([ "$1" = emu ] || echo --arch "$arch")
}

record() {
  local kind pattern replacement file line
  read -r kind pattern replacement file line <<<"${places[$2]}"
  echo "$1 $kind $file:$line $(sed -nE "${line}{s#${pattern//\~/ }#${replacement//\~/ }#; s/^ *//p}" "$origin/$file")"
  unset "alive[$2]"
}

# fails_alone BACKEND CASE [NUMBER]: whether that mutant, or else the original, fails a case. A ptx build is slow, and
# so is made only now.
fails_alone() {
  local backend=$1 case=$2 folder=alone/${3:-original}
  [ -e "$folder/libsortlab_$backend.so" ] || { build_mutant "$backend" "${@:3}" && keep_as "$folder" "$backend"; } || return 1
  ! eval passes "$folder/sortlab verify $case"
}

# sieve STAGE BACKEND EFFORT NUMBER...: records each of those mutants that this effort kills.
sieve() {
  local stage=$1 backend=$2 effort=$3 number case suspects rest=() group=()
  for number in "${@:4}"; do [ -z "${alive[number]:-}" ] || group+=("$number"); done
  [ ${#group[@]} -gt 0 ] || return 0
  echo "$variant: ${#group[@]} mutants on $backend at effort $effort" >&2
  if build_mutant "$backend" "${group[@]}"; then
    verifies "$backend" --effort "$effort" && return
    case=$(sed -n 's/.*"replay": "[^ ]* verify \([^"]*\)".*/\1/p' verdict.json | head -n 1)
    ! fails_alone "$backend" "$case" || { echo "$variant fails without any change: verify $case" >&2 && exit 2; }
    [ ${#group[@]} -gt 1 ] || { record "$stage" "${group[0]}" && return; }
    # What only ptx finds is most often a race.
    suspects=$(for number in "${group[@]}"; do echo "${places[number]%% *} $number"; done | sed 's/^barrier\|^fence/0/' | sort -s -k1,1 | cut -d' ' -f2)
    for number in $suspects; do
      if fails_alone "$backend" "$case" "$number"; then
        record "$stage" "$number"
        rest=("${group[@]}")
        [ "$backend" = emu ] || break
      fi
    done
    [ ${#rest[@]} = 0 ] || { sieve "$stage" "$backend" "$effort" "${rest[@]}" && return; }
  fi
  [ ${#group[@]} -gt 1 ] || { record unbuilt "${group[0]}" && return; }
  local half=$((${#group[@]} / 2)) # the changes fail only together, or do not compile together
  sieve "$stage" "$backend" "$effort" "${group[@]:0:half}"
  sieve "$stage" "$backend" "$effort" "${group[@]:half}"
}

read -r op _ < <(mk/variants-in.sh "$source")
all_needed=$(mk/needed-files.sh "$(find algos -name '*.cu' | xargs)" "$source")
needed=$(grep -l '^SORTLAB_VARIANT(' $all_needed | xargs) shared=$(grep -L '^SORTLAB_VARIANT(' $all_needed | xargs || true)
files=$(for file in $all_needed; do case ${file%/*} in "${source%/*}" | algos/device/*) files_of "$file" ;; esac; done | sort -u)
mapfile -t places < <(list_places $files)

copy=$build/mutants/$variant
rm -rf "$copy" && mkdir -p "$copy/build" && cp -rp Makefile mk algos ref harness "$copy" && cp -rp "$build/c" "$copy/build"
cd "$copy"
build_mutant emu && verifies emu --quick || { cat build.log verify.log >&2; exit 2; }

alive=() tried=0
for number in "${!places[@]}"; do
  [ $tried -lt "$count" ] || break
  build_mutant emu "$number" || continue
  tried=$((tried + 1)) alive[number]=yes
  if verifies emu --quick; then keep_as "alone/$number" emu; else record suite "$number"; fi
done
sieve suite emu 0 "${!alive[@]}"
for backend in emu ptx; do sieve default $backend 1 "${!alive[@]}"; done
[ "$effort" = 1 ] || for backend in emu ptx; do sieve longer $backend "$effort" "${!alive[@]}"; done
for number in "${!alive[@]}"; do record survived "$number"; done

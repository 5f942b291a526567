#!/bin/bash
# mutants.sh BUILD [FILE...]: deletes each barrier of the kernels in turn, and says whether the conformance suite
# notices under the race checker. That build's emulator does the deleting, so nothing is compiled again.
# Barriers that also vote are left alone: the code needs their result. So are those marked "only for speed".
set -euo pipefail
build=$1
shift
[ $# -gt 0 ] || set -- $(find algos -name '*.cu' -o -name '*.cuh' | grep -v -e /peers/ -e /gpu.cuh | sort)

# Prints "OP NAME" for each variant that was compiled from a file; for a shared module, from its header.
variants_using() {
  local source
  for source in $(grep -rl --include='*.cu' '^SORTLAB_VARIANT(' algos | grep -v /peers/); do
    if grep -qF "${1%.cu}" "$build/emu/${source%.cu}.d"; then
      mk/variants-in.sh "$source"
    fi
  done
}

users_of() {
  local module
  variants_using "$1"
  for module in $(grep -rL --include='*.cu' '^SORTLAB_VARIANT(' algos); do
    if grep -qF "$1" "$build/emu/${module%.cu}.d"; then variants_using "$module"; fi
  done
}

try_mutant() {
  local depth op name report status
  for depth in --quick ''; do
    while read -r op name; do
      status=0
      report=$(SORTLAB_DELETE_BARRIER=$1 "$build/sortlab" verify --backend emu --effort 0 --fail-fast --op "$op" --variant "$name" $depth 2>&1) || status=$?
      if [ $status = 1 ]; then
        echo "caught    $1 by $(grep -m1 -E ': (wrong|crashed|timeout): ' <<<"$report" | cut -c1-70)"
        return
      fi
      [ $status = 0 ] || { echo "$report" >&2; return 255; }
    done < <(users_of "${1%:*}" | sort -u)
  done
  echo "SURVIVED  $1"
}

cores=$(nproc)
export build OMP_NUM_THREADS=1
export -f variants_using users_of try_mutant
log=$build/mutants.txt
grep -HnE '^[^/]*__sync(threads|warp)\(' "$@" | grep -v '// only for speed' | cut -d: -f1,2 | xargs -P "$cores" -I{} bash -c 'try_mutant {}' | tee "$log"
echo "$(grep -c '^caught' "$log") of $(wc -l <"$log") deletions were caught"
! grep -q '^SURVIVED' "$log"

#!/bin/sh
# needed-files.sh 'FILE...' WANTED...: prints the wanted .cu files, and those of the others that they need in order to
# link. The compiler lists what a file includes. It then needs the .cu file of the same name as a header, and each
# variant whose symbol it takes by SORTLAB_USES, SORTLAB_SYMBOL or, if it is an auto.cu, a line of its table.
set -eu
all=" $1 " needed=' '
shift
while [ $# -gt 0 ]; do
  needed="$needed$* "
  sources=$(${CXX:-g++} -MM -MG -nostdinc -D__CUDACC__ -Ialgos -x c++ "$@" 2>/dev/null | tr ' ' '\n' |
    awk '/:$/ { is_auto = $0 == "auto.o:" } !/[:\\]$/ && (is_auto || !/choices.*\.inc$/)' | sort -u)
  used=$(grep -ohsE '(SORTLAB_USES|SORTLAB_SYMBOL|CHOICE)\(\w+, *\w+' $sources "$@" | sed 's/.*(//; s/, */ /' | sort -u)
  found=$(echo "$sources" | sed -n 's/\.cuh$/.cu/p'; [ -z "$used" ] || echo "$used" | "$(dirname "$0")/variant-files.sh" $all)
  set --
  for file in $(echo "$found" | sort -u); do
    case $needed in *" $file "*) continue ;; esac
    case $all in *" $file "*) set -- "$@" "$file" ;; esac
  done
done
printf '%s\n' $needed | sort -u

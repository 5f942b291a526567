#!/bin/sh
# needed-files.sh VARIANTS FILE...: prints those of the .cu files that define the variants, which are separated by
# commas, and all that these need in order to link. A file names what it needs by SORTLAB_USES or SORTLAB_SYMBOL.
# A header whose functions are defined elsewhere has a line "// Defined in FILE...".
set -eu
names=$(echo "$1" | tr 'A-Z,' 'a-z\n' | sed 's/@.*//; s/ //g')
shift
here=$(dirname "$0")
index=$(for file in "$@"; do "$here/variants-in.sh" "$file" | sed "s|\$| $file|"; done)
defining() { echo "$index" | awk -v op="$1" -v name="$2" '(op == "" || $1 == op) && (name == "all" || tolower($2) == name) { print $3 }'; }

pending=$(for name in $names; do defining '' "$name"; done)
seen=''
while [ -n "$pending" ]; do
  current=$pending pending=''
  for file in $current; do
    case " $seen " in *" $file "*) continue ;; esac
    [ -f "$file" ] || continue
    seen="$seen $file"
    case $file in *.cu) echo "$file" ;; esac
    pending="$pending $(sed -n "s|^#include \"\\(.*\\)\".*|algos/\\1 $(dirname "$file")/\\1|p; s|^// Defined in ||p" "$file")"
    for used in $(grep -oE 'SORTLAB_(USES|SYMBOL)\(\w+, *\w+\)' "$file" | sed 's/.*(//; s/, */:/; s/)//'); do
      pending="$pending $(defining "${used%:*}" "${used#*:}")"
    done
  done
done

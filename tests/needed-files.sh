#!/bin/sh
# needed-files.sh FOLDER FILE...: fails unless each variant links with only the files that mk/needed-files.sh names
# for it, which are all that `make verify VARIANT=x` builds. FOLDER holds the objects of the files.
set -eu
folder=$1
shift
status=0
for name in "$@"; do
  objects=$(mk/needed-files.sh "$*" "$name" | sed "s|^|$folder/|; s|\.cu\$|.o|")
  lacking=$(nm --portability $objects | awk '$1 ~ /sortlab/ { if ($2 == "U") used[$1]; else defined[$1] }
    END { for (symbol in used) if (!(symbol in defined)) print symbol }' | c++filt)
  [ -z "$lacking" ] || { printf '%s cannot be built alone; it lacks:\n%s\n' "$name" "$lacking" >&2; status=1; }
done
exit $status

#!/bin/sh
# released-headers.sh FOLDER: writes the headers of release 1 into FOLDER/common. Each includes today's header,
# and brings just the names that it used to declare into the global namespace, so that no newer name can clash
# with a user's. Those in algos/compat/common are copied as they are.
set -eu
common=$1/common compat=$(dirname "$0")/../algos/compat
mkdir -p "$common"
cp "$compat"/common/*.cuh "$common"
echo '#include "core/tuned.inc"' >"$common/tuned.inc"
grep -v '^#' "$compat/released_headers.txt" | while IFS='|' read -r name homes includes names; do
  {
    echo '// A released name of the header below. Written by mk/released-headers.sh.'
    echo '#pragma once'
    for include in $includes; do echo "#include \"common/$include.cuh\""; done
    for home in $homes; do echo "#include \"$home\""; done
    for declared in $names; do echo "using sortlab::$declared;"; done
  } >"$common/${name% }.cuh"
done

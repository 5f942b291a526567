#!/bin/sh
# Prints a backend's registry. The arguments are the variant files that the backend runs, those that it only
# knows by name, the names of the Python peers, and the files that are not built yet.
set -eu

# Prints `format` for each SORTLAB_VARIANT(op, name) in the files, with \1 for op and \2 for name.
each_variant() {
  format=$1
  shift
  for file in "$@"; do
    found=$("$(dirname "$0")/variants-in.sh" "$file")
    [ -n "$found" ] || {
      echo "$file: no line starts with SORTLAB_VARIANT(op, name); shared code belongs in a .cuh" >&2
      exit 1
    }
    echo "$found" | sed "s/\(.*\) \(.*\)/$format/"
  done
}

echo '#include "backends/backend.h"'
each_variant 'extern const sortlab_variant sortlab_\1_\2, sortlab_\1_\2_counting;' $1
echo 'const registry_entry sortlab_registry[] = {'
each_variant '    {\&sortlab_\1_\2, \&sortlab_\1_\2_counting},' $1
echo '    {NULL, NULL}};'
echo 'const char *const sortlab_absent_variants[] = {'
each_variant '    "\2",' $2
for name in $3; do echo "    \"$name\","; done
echo '    NULL};'
echo 'const unbuilt_variant sortlab_unbuilt_variants[] = {'
each_variant '    {"\1", "\2"},' ${4:-}
echo '    {NULL, NULL}};'

#!/bin/bash
# keep-uncommitted.sh FOLDER FILE...: makes FOLDER a copy of the kernels' sources that differ from the commit, and of the
# further files. Every run copies it, so that the run can be repeated.
set -euo pipefail
folder=$1
shift
changed() {
  if [ -e .git ]; then
    git diff -z --name-only --diff-filter=d HEAD -- algos 2>/dev/null || true
    git ls-files -z --others --exclude-standard -- algos 2>/dev/null || true
  elif [ -e mk/version.h ]; then # the last file that `make dist` wrote
    find algos -type f -newer mk/version.h -print0
  fi
}
rm -rf "$folder"
changed | while IFS= read -r -d '' file; do [ ! -f "$file" ] || install -Dm 644 "$file" "$folder/$file"; done
[ $# = 0 ] || install -Dm 644 -t "$folder" "$@"

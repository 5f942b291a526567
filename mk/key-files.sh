#!/bin/sh
# key-files.sh FILE...: prints those of the .cu files that promise SORTLAB_ANY_KEY, themselves or in a header of their family.
set -eu
{ echo SORTLAB_ANY_KEY; grep -rl --include='*.cuh' SORTLAB_ANY_KEY algos | sed 's|^algos/\(.*\)|"\1"|'; } |
  grep -lF -f - "$@" /dev/null || true

#!/bin/sh
# variants-in.sh FILE...: prints "OP NAME" for each SORTLAB_VARIANT(op, name) or SORTLAB_WRAP(op, name, ...) that starts
# a line. A formatter may have broken the line inside the parentheses.
set -eu
sed -nE '/^SORTLAB_(VARIANT|WRAP)\(/{:join; /\)/!{N; s/\n/ /; b join}; s/^[A-Z_]*\( *([a-z_]*) *, *([A-Za-z0-9_]*) *[,)].*/\1 \2/p}' "$@"

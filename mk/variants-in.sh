#!/bin/sh
# variants-in.sh FILE...: prints "OP NAME" for each SORTLAB_VARIANT(op, name) that starts a line. A formatter may
# have broken the line inside the parentheses.
set -eu
sed -n '/^SORTLAB_VARIANT(/{:join; /)/!{N; s/\n/ /; b join}; s/^SORTLAB_VARIANT( *\([a-z_]*\) *, *\([A-Za-z0-9_]*\) *).*/\1 \2/p}' "$@"

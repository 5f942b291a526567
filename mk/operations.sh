#!/bin/sh
# operations.sh NAME...: prints the harness's table of operations. harness/ops/NAME.c defines NAME_operation,
# and sortlab.h the enumerator SORTLAB_NAME.
set -eu
enumerator() { echo "SORTLAB_$1" | tr '[:lower:]' '[:upper:]'; }

echo '#include "case/operation.h"'
for name; do echo "extern const operation ${name}_operation;"; done
echo "const operation *const OPERATIONS[$# + 1] = {"
for name; do echo "    [$(enumerator "$name")] = &${name}_operation,"; done
echo '};'
echo "const char *const OPERATION_NAMES[$# + 1] = {"
for name; do echo "    [$(enumerator "$name")] = \"$name\","; done
echo '};'

#!/bin/bash
# emulate.sh SOURCE OBJECT 'NVCC FLAGS' CXX FLAGS...: compiles a .cu file for the emulator. If only nvcc can compile
# it, the object is empty, and a mark beside it keeps its variants out of the emulator's registry.
set -u
source=$1 object=$2 nvcc=$3
shift 3
rm -f "$object.nvcc-only"
if errors=$("$@" -MMD -MP -c -o "$object" -x c++ "$source" 2>&1); then
  [ -z "$errors" ] || echo "$errors" >&2
  exit
fi
if command -v "${nvcc%% *}" >/dev/null || "$(dirname "$0")/fetch-nvcc.sh" "${nvcc%% *}"; then
  # If nvcc fails too, its errors are the ones that are not about the emulator.
  mapfile -t flags < <("$(dirname "$0")/declared.sh" FLAGS "$source")
  $nvcc "${flags[@]}" -w -fdevice-syntax-only -MMD -MP -MF "${object%.o}.d" -MT "$object" -ptx -o "$object.nvcc-only" "$source" || {
    rm -f "$object.nvcc-only"
    exit 1
  }
  echo "$errors" >"$object.nvcc-only"
  echo "note: only nvcc can compile $source, so it is left out of the emulator; BACKEND=ptx runs it with no GPU" >&2
  echo "      ($(echo "$errors" | grep -m1 'error'))" >&2
  "$@" -c -o "$object" -x c++ /dev/null
else
  echo "$errors" >&2
  exit 1
fi

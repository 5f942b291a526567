#!/bin/bash
# verify.sh SORTLAB ARCH 'BACKEND...' OPTION...: runs `sortlab verify` on several backends at once. The first shows
# its progress, and the others' reports follow it. Once one has found a fault, the others are stopped.
set -u
sortlab=$1 arch=$2 backends=$3
shift 3
logs=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null; rm -rf "$logs"' EXIT
# Idle OpenMP threads would spin on the cores that the other backends need.
export OMP_WAIT_POLICY=${OMP_WAIT_POLICY:-passive}

workers=()
for backend in $backends; do
  command=("$sortlab" verify --backend "$backend" "$@")
  [ "$backend" != ptx ] || command+=(--arch "$arch")
  if [ ${#workers[@]} = 0 ]; then "${command[@]}" & else "${command[@]}" >"$logs/$backend" 2>&1 & fi
  workers+=($!)
done

# `wait -n` forgets a job that ended before it was called, so each is asked for by its number.
status=0
while [ $status = 0 ] && [ ${#workers[@]} -gt 0 ]; do
  sleep 0.1
  for i in "${!workers[@]}"; do
    kill -0 "${workers[i]}" 2>/dev/null && continue
    wait "${workers[i]}" || status=$?
    unset "workers[i]"
  done
done
kill $(jobs -p) 2>/dev/null
wait
for log in "$logs"/*; do
  [ ! -s "$log" ] || { echo && cat "$log"; }
done
exit $status

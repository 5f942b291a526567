#!/bin/sh
# Prints the architecture of the GPU that CUDA would use, such as sm_90, or nothing if there is none.
# nvidia-smi ignores CUDA_VISIBLE_DEVICES, whose first entry is an index or the start of a UUID.
first=${CUDA_VISIBLE_DEVICES-0}
first=${first%%,*}
case $first in
MIG-*) first=$(nvidia-smi -L 2>/dev/null | awk -F'[ :]' -v id="$first" '/^GPU/ { gpu = $2 } index($0, id) { print gpu; exit }') ;;
esac
nvidia-smi --query-gpu=index,uuid,compute_cap --format=csv,noheader 2>/dev/null |
  awk -F', ' -v id="$first" '$1 == id || (id ~ /^GPU-/ && index($2, id) == 1) { sub(/\./, "", $3); print "sm_" $3; exit }'

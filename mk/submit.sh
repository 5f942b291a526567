#!/bin/sh
# submit.sh SORTLAB EXPERIMENT SHARDS OUT [OPTION...]: runs an experiment as a Slurm job array, then joins and plots
# it in a dependent job. The options go to each shard. SBATCH_FLAGS goes to sbatch for the array, and JOIN_FLAGS
# for the join, which also gets the array's account and cluster. Submitting again with the same OUT resumes the shards.
#
# The same file is the script of both jobs. Users' text reaches them as arguments, never as code.
set -eu
refuse() { echo "submit: $1" >&2; exit 2; }

case ${1:-} in
--as-shard)
  sortlab=$2 experiment=$3 shards=$4 out=$5
  shift 5
  exec "$sortlab" experiment "$experiment" --shard "$SLURM_ARRAY_TASK_ID/$shards" --resume \
    --out "$out/shard-$SLURM_ARRAY_TASK_ID" "$@" ;;
--as-join)
  sortlab=$2 shards=$3 out=$4
  set --
  for i in $(seq "$shards"); do set -- "$@" "$out/shard-$i"; done
  exec "$sortlab" join "$@" --out "$out/joined" ;;
esac

[ $# -ge 4 ] || refuse "usage: submit.sh SORTLAB EXPERIMENT SHARDS OUT [OPTION...]"
sortlab=$(command -v "$1") || refuse "cannot find $1"
sortlab=$(realpath "$sortlab") experiment=$2 shards=$3 out=$4
shift 4
case $shards in '' | 0* | *[!0-9]*) refuse "SHARDS must be a whole number from 1 up, not '$shards'" ;; esac
command -v sbatch >/dev/null || refuse "sbatch is not on PATH. Without Slurm, run each part with \`sortlab experiment --shard I/N\`, then \`sortlab join\`"
[ -n "$out" ] || out=results/$(basename "$experiment" .ini)-$(date +%Y%m%d-%H%M%S)
[ ! -e "$out/joined" ] || refuse "$out/joined exists, and nothing is ever overwritten"
[ -z "$(ls -A "$out" 2>/dev/null)" ] || [ -d "$out/logs" ] || refuse "$out is not empty, and holds no earlier submission"
case $out in *\\*) refuse "Slurm cannot write its logs under a path with a backslash" ;; esac
mkdir -p "$out/logs"
out=$(realpath -- "$out")
logs=$(printf '%s/logs' "$out" | sed 's/%/%%/g')

set -f # the flags are split into words, and no more
array=$(sbatch --parsable --job-name=sortlab --array="1-$shards" --output="$logs/shard-%a.log" ${SBATCH_FLAGS:-} \
  "$0" --as-shard "$sortlab" "$experiment" "$shards" "$out" "$@")
billing='' previous=''
for flag in ${SBATCH_FLAGS:-}; do
  case $previous in -A | --account | -M | --clusters | --wckey) billing="$billing $previous $flag" ;; esac
  case $flag in -[AM]?* | --account=* | --clusters=* | --wckey=*) billing="$billing $flag" ;; esac
  previous=$flag
done
# After any outcome: a shard with a wrong variant still has its rows, and the join names those that are missing.
join=$(sbatch --parsable --job-name=sortlab-join --dependency="afterany:${array%%;*}" --output="$logs/join.log" \
  $billing ${JOIN_FLAGS:-} \
  "$0" --as-join "$sortlab" "$shards" "$out")
echo "submitted the shards as job ${array%%;*}, and their join as job ${join%%;*}"
echo "results will be in $out/joined, and logs in $out/logs"

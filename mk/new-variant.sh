#!/bin/sh
# new-variant.sh NAME OP [FOLDER]: writes FOLDER/NAME.cu, by default under algos/, from the template for OP.
# With WRAP=1 in the environment, it takes the template of a wrapper around plain CUDA.
set -eu
name=$1 op=$2 home=$(dirname "$0")/..
refuse() { echo "new-variant: $1" >&2; exit 2; }

case $op in */*) false ;; *) [ -f "$home/templates/$op.cu" ] ;; esac || refuse "OP must be sort, merge, partition, top_k or order_by, not '$op'"
template=$home/templates/$op.cu
[ "${WRAP:-0}" = 0 ] || template=$home/templates/wrap/$op.cu
[ -f "$template" ] || refuse "WRAP=1 has templates for sort and top_k, and none for $op"
case $name in
'' | [!a-z]* | *[!a-z0-9_]* | all | *_counting)
  refuse "NAME must be a lower-case letter, then letters, digits and _, and neither 'all' nor end in _counting; not '$name'" ;;
esac
[ ${#name} -le 60 ] || refuse "NAME may have 60 characters"
file=${3:-algos/$op}/$name.cu
[ ! -e "$file" ] || refuse "$file exists, and nothing is ever overwritten"
if [ "$name" = auto ] || [ -e "$home/python/peers/$name.py" ] ||
  find "$home/algos" -name '*.cu' -exec "$home/mk/variants-in.sh" {} + 2>/dev/null | grep -qx "$op $name"; then
  refuse "the name '$name' is taken"
fi
mkdir -p "$(dirname "$file")"
sed "s/new_variant/$name/" "$template" >"$file"
echo "wrote $file"
[ -n "${3:-}" ] || echo "check it with: make verify VARIANT=$name"

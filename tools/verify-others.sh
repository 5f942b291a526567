#!/bin/bash
# verify-others.sh BUILD 'BACKEND' OPTION...: verifies the examples in examples/others/, which call other projects' code.
# It fetches what they need into BUILD. A finding is the point of it, so it goes on after each.
set -eu
build=$(realpath "$1") backend=$2 home=$PWD
shift 2
flashinfer=${FLASHINFER_VERSION:-0.7.8.post1} folder=$build/others
python=$(SORTLAB_VENV=$build/venv plots/python-with numpy torch triton)
[ -d "$folder/flashinfer-$flashinfer" ] ||
  "$python" -m pip install -q --no-deps --no-compile --target "$folder/flashinfer-$flashinfer" "flashinfer-python==$flashinfer"
PREFIX=$folder/sortlab mk/install.sh "$build" 0 "$ARCH" '' >/dev/null
cd "$folder"
cp "$home"/examples/others/* .
make -f sortlab/share/sortlab/mk/variant.mk -s NVCCFLAGS="-Iflashinfer-$flashinfer/flashinfer/data/include" \
  "thrust_sort.$backend.so" "flashinfer_top_k.$backend.so"

verify() { PYTHON=$python "$build/sortlab" verify "$@" || [ $? = 1 ]; }
for name in thrust_sort flashinfer_top_k; do verify --backend "$backend" --load "$name.$backend.so" --variant $name "$@"; done
verify --load triton_sort.py:triton_sort --like custom_kernel --n 1..16,100,1024 --dist uniform,few_unique,zipf
verify --load numpy_sort.py:sort --like numpy.sort "$@"

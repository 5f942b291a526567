#!/bin/sh
# fetch-nvcc.sh FOLDER/nvidia/cu13/bin/nvcc: installs NVIDIA's wheels of the compiler and its headers into FOLDER.
set -eu
folder=${1%/nvidia/cu13/bin/nvcc}
[ "$folder" != "$1" ] || { echo "there is no nvcc at $1" >&2; exit 1; }
mkdir -p "$(dirname "$folder")"
# Parallel make jobs take turns.
if command -v flock >/dev/null; then
  exec 8>"$folder.lock"
  flock 8
fi
[ ! -x "$1" ] || exit 0
echo "there is no nvcc, so NVIDIA's wheels of it are being installed into $folder" >&2
python=$(SORTLAB_VENV="$folder-venv" "$(dirname "$0")/../plots/python-with" pip)
rm -rf "$folder" "$folder.part"
"$python" -m pip install --quiet --disable-pip-version-check --no-deps --retries 1 --target "$folder.part" \
  'nvidia-cuda-nvcc==13.0.*' 'nvidia-nvvm==13.0.*' 'nvidia-cuda-crt==13.0.*' 'nvidia-cuda-runtime==13.0.*' \
  'nvidia-cuda-cccl==13.0.*' >&2
mv "$folder.part" "$folder"

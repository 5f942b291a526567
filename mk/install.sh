#!/bin/sh
# install.sh BUILD VERSION ARCH CUDA_HOME: copies a build to $DESTDIR$PREFIX. Without CUDA_HOME, only the emulator's side.
set -eu
build=$1 version=$2 arch=$3 cuda=$4
case $PREFIX in
'') echo "install: PREFIX is empty" >&2; exit 2 ;;
\~ | \~/*) PREFIX=$HOME${PREFIX#?} ;;
/*) ;;
*) PREFIX=$PWD/$PREFIX ;;
esac
root=${DESTDIR:-}$PREFIX
share=$root/share/sortlab

put() { # MODE FOLDER FILE...
  mode=$1 folder=$2
  shift 2
  install -d "$folder"
  install -m "$mode" "$@" "$folder"
}

put 755 "$root/lib/sortlab" "$build/sortlab" "$build/libsortlab_harness.so" "$build/libsortlab_emu.so"
rm -f "$root/lib/sortlab/libsortlab_ptx.so" # one from an earlier install would not match
[ ! -e "$build/libsortlab_ptx.so" ] || put 755 "$root/lib/sortlab" "$build/libsortlab_ptx.so"
for module in "$build"/_sortlab.*.so; do [ ! -e "$module" ] || put 755 "$root/lib/sortlab" "$module"; done
install -d "$root/bin" "$root/lib/pkgconfig"
ln -sf ../lib/sortlab/sortlab "$root/bin/sortlab"
mk/install-headers.sh "$version" "$root"
put 644 "$root/include/sortlab" harness/backends/emu/emu.h harness/backends/emu/sortlab_emu.h
# The sources of our variants, which variant.mk compiles again for a user's key.
rm -rf "$share/algos"
for folder in $(find algos -type d); do
  find "$folder" -maxdepth 1 -type f | xargs -r install -D -m 644 -t "$share/$folder"
done
# real_data.ini is left out, since only a checkout can build its arrays.
put 644 "$share/experiments" $(find experiments -name '*.ini' ! -name real_data.ini)
put 644 "$share/plots" plots/*.py
put 755 "$share/plots" plots/draw plots/python-with
put 644 "$share/plots/page" plots/page/*.*
put 755 "$share/plots/page" plots/page/write
put 644 "$share/python/host" python/host/*.py
put 644 "$share/python/peers" python/peers/*.py
put 644 "$share/python/sortlab" python/sortlab/*.py python/sortlab/py.typed
put 644 "$share/templates" templates/*.cu templates/*.cuh
put 644 "$share/examples" examples/*.c examples/*.cu examples/CMakeLists.txt
put 644 "$share/templates/wrap" templates/wrap/*.cu
put 644 "$share/docs" docs/*.md LICENSE
put 644 "$share/docs/measurements" docs/measurements/*.md
put 755 "$share/mk" mk/new-variant.sh mk/variants-in.sh mk/submit.sh mk/compile.sh mk/declared.sh \
  mk/name-key.sh mk/key-files.sh mk/needed-files.sh mk/variant-files.sh
put 644 "$share/mk" mk/arch.mk mk/key.mk mk/key_variable.mk
sed "s/@ARCH@/$arch/" mk/variant.mk >"$share/mk/variant.mk"

cuda_flags='' libraries=''
if [ -n "$cuda" ]; then
  put 755 "$root/lib/sortlab" "$build/libsortlab_cuda.so"
  mk/install-library.sh "$build" "$root"
  cuda_flags="-I$cuda/include"
  libraries="-L\${libdir} -Wl,-rpath,\${libdir} -lsortlab -L$cuda/lib64 -Wl,-rpath,$cuda/lib64 -lcudart"
else
  rm -f "$root/lib/sortlab/libsortlab_cuda.so" # one from an earlier install would not match
  echo "there is no nvcc, so the cuda backend and libsortlab are left out"
fi
cat >"$root/lib/pkgconfig/sortlab.pc" <<END
prefix=\${pcfiledir}/../..
libdir=\${prefix}/lib
includedir=\${prefix}/include
makefile=\${prefix}/share/sortlab/mk/variant.mk

Name: sortlab
Description: GPU sort, top-k, merge and partition, and the headers for writing more
Version: $version
Cflags: -I\${includedir} -I\${includedir}/sortlab $cuda_flags
Libs: $libraries
END
echo "installed $root/bin/sortlab"

#!/bin/sh
# find-cunit.sh CC DIR: makes CUnit usable with -IDIR/include and -LDIR/lib. If the system has none, its
# package is downloaded and unpacked there, which needs no root.
set -eu
cc=$1
mkdir -p "$2/include" "$2/lib"
cd "$2"

usable() {
  printf '#include <CUnit/Basic.h>\nint main(void) { return CU_initialize_registry(); }\n' |
    $cc -x c - -o probe -Iinclude -Llib -lcunit 2>/dev/null
}

own_apt() {
  apt-get -qq -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD/cache" -o Debug::NoLocking=1 \
    -o "APT::Sandbox::User=$(id -un)" "$@"
}

from_apt() {
  command -v apt-get >/dev/null || return 1
  mkdir -p lists/partial cache
  own_apt update || true # one dead source need not stop us
  own_apt download libcunit1 libcunit1-dev || return 1
  for package in libcunit1*.deb; do dpkg-deb -x "$package" unpacked; done
  rm -rf lists cache
}

from_dnf() {
  command -v dnf >/dev/null && dnf -q download --arch "$(uname -m)" CUnit CUnit-devel || return 1
  mkdir -p unpacked
  for package in CUnit*.rpm; do rpm2cpio "$package" | (cd unpacked && cpio -idu --quiet); done
}

if [ -n "${FETCH_CUNIT:-}" ] || ! usable; then
  echo "fetching CUnit into $2" >&2
  if from_apt || from_dnf; then
    cp -R unpacked/usr/include/CUnit include/
    find unpacked -name 'libcunit.*' -exec cp -P {} lib/ \;
  fi
  usable || {
    echo "CUnit is not installed and could not be fetched; install it, or set CUNIT to a writable prefix that has it" >&2
    exit 1
  }
fi
touch ready

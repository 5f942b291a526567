#!/bin/sh
# name-key.sh HEADER: writes the header through which a build includes the file $KEY, unless it names that file already.
set -eu
refuse() { printf 'KEY: %s\n' "$1" >&2; exit 2; }
case $KEY in \~/*) KEY=$HOME${KEY#?} ;; esac
[ -f "$KEY" ] || refuse "there is no file '$KEY'; templates/key.cuh shows what it must define"
path=$(realpath -- "$KEY")
case $path in *[\"\\[:cntrl:]]*) refuse "C++ cannot include a path with a quote, a backslash or a control character" ;; esac
text=$(printf '#define SORTLAB_KEY_FILE "%s"\n#include SORTLAB_KEY_FILE' "$path")
mkdir -p "$(dirname "$1")"
[ "$text" = "$(cat "$1" 2>/dev/null)" ] || printf '%s\n' "$text" >"$1"

#!/bin/bash
# declared.sh FLAGS|SOURCES FILE: prints, one on a line, the compiler flags or the further sources that a variant's file
# declares. Each is a string in a macro that starts a line. Relative paths start at the file's folder.
set -eu
folder=$(dirname "$2")
strings_of() { sed -n "/^SORTLAB_$1(/{:join; /) *;\? *\(\/\/.*\)\?\$/!{N; b join}; p}" "$2" | grep -o '"[^"]*"' | tr -d '"' || true; }
paths_of() { strings_of "$2" "$3" | while read -r path; do [[ $path = /* ]] && echo "$1$path" || echo "$1$folder/$path"; done; }

if [ "$1" = SOURCES ]; then
  paths_of '' SOURCES "$2"
else
  strings_of FLAGS "$2" | tr -s ' ' '\n'
  paths_of -I INCLUDE "$2"
fi

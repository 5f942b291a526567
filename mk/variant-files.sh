#!/bin/sh
# variant-files.sh FILE...: prints those of the .cu files that define the variants named on the standard input. Each
# line has operations and then names, both separated by commas. "any" stands for every operation. So does "-", unless
# all the names are those of sorts, which is how a sweep without an operation is read.
set -eu
requests=$(tr 'A-Z' 'a-z')
for file in "$@"; do "$(dirname "$0")/variants-in.sh" "$file" | sed "s|\$| $file|"; done | REQUESTS=$requests awk '
  { op[NR] = $1; name[NR] = tolower($2); file[NR] = $3; known[name[NR]]; if ($1 == "sort") sorts[name[NR]] }
  END {
    for (i = split(ENVIRON["REQUESTS"], lines, "\n"); i > 0; --i) {
      ops = names = lines[i]
      sub(/ .*/, "", ops); sub(/^[^ ]* /, "", names); gsub(/@[^,]*| /, "", names)
      if (ops == "-") {
        ops = "sort"
        for (n in known) if (index("," names ",", "," n ",") && !(n in sorts)) ops = "any"
      }
      for (v = 1; v <= NR; ++v)
        if ((ops == "any" || index("," ops ",", "," op[v] ",")) &&
            (index("," names ",", ",all,") || index("," names ",", "," name[v] ",")))
          print file[v]
    }
  }' | sort -u

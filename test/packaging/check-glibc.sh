#!/usr/bin/env bash
# Usage: check-glibc.sh TREE
# Checks that no program or library of an unpacked package needs a glibc past the one that
# docs/installing.md promises.
set -euo pipefail
promised=2.28
tree=$(realpath "$1")
environment=$(dirname "${BASH_SOURCE[0]}")/../../.env/build

# Prints the versions of glibc's symbols that a file needs. Some, like ABI_DT_RELR, are no numbers.
needed_by() {
  "$environment"/bin/*-readelf --version-info --wide "$1" | sed -n 's/.* Name: GLIBC_\([^ ]*\) .*/\1/p'
}

status=0
shopt -s nullglob
for file in "$tree"/{bin,lib,libexec}/*; do
  newest=$({ echo "$promised" && needed_by "$file"; } | sort --version-sort | tail -n 1)
  if [[ $newest != "$promised" ]]; then
    echo "${file#"$tree"/} needs GLIBC_$newest, but sidekey must run on glibc $promised" >&2
    status=1
  fi
done
((status == 0)) || exit 1

# The sysroot has that very glibc. Its loader also finds missing symbols that have no version.
loader=$(realpath "$environment"/*/sysroot/lib64/ld-$promised.so)
LD_BIND_NOW=1 "$loader" --inhibit-cache --library-path "${loader%/*}" "$tree/bin/sidekey" --version >/dev/null
echo "The package needs no glibc past $promised."

#!/usr/bin/env bash
# Usage: check.sh tarball FILE | clone
# Checks that a tarball, or an install from a clone of this repository's last commit, works with
# the checkout and its environment out of reach. It needs `unshare`, to hide them.
# A tarball must also pass check-glibc.sh.
set -euo pipefail
checkout=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
work=$(mktemp --directory)
trap 'rm -rf "$work"' EXIT
cp "$checkout/demo/flights-2013-07.csv.gz" "$checkout/test/packaging/use.sh" "$work"

# use PROGRAM COMPLETION
use() {
  cd "$work"
  # shellcheck disable=SC2016
  unshare --map-root-user --mount sh -ec '
    mount -t tmpfs none "$1"
    mount -t tmpfs none "$2"
    exec env -i PATH=/usr/bin:/bin HOME="$PWD" bash use.sh "$3" "$4"
  ' sh "$(realpath "$checkout/.env/build")" "$checkout" "$1" "$2"
}

case ${1:-} in
  tarball)
    mkdir "$work/some place"
    tar --extract --file "$2" --directory "$work/some place" --strip-components=1
    "$checkout/test/packaging/check-glibc.sh" "$work/some place"
    use "$work/some place/bin/sidekey" "$work/some place/share/completions/sidekey.bash"
    ;;
  clone)
    git clone --quiet "file://$checkout" "$work/clone"
    mkdir -p "$work/prefix/lib"
    echo "another program's" >"$work/prefix/lib/libz.so.1"
    (cd "$work" && clone/run install prefix)
    rm -rf "$work/clone"
    diff <(ls -A "$work/prefix/lib") <(printf '%s\n' libz.so.1 sidekey)
    use "$work/prefix/bin/sidekey" "$work/prefix/share/bash-completion/completions/sidekey"
    ;;
  *)
    echo "Usage: $0 tarball FILE | clone" >&2
    exit 2
    ;;
esac
echo "The $1 works on its own."

#!/usr/bin/env bash
# Usage: ./install PREFIX
# Installs the folder that holds this script. All of it goes to PREFIX/lib/sidekey, where no other
# program looks for libraries, and links lead there.
set -euo pipefail
if (($# != 1)) || [[ -z $1 || $1 == -* ]]; then
  echo "Usage: $0 PREFIX, as in ~/.local or /usr/local" >&2
  exit 2
fi
tree=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
prefix=$(realpath --canonicalize-missing "$1")
home=$prefix/lib/sidekey
declare -A links=(
  [bin/sidekey]=bin/sidekey
  [share/bash-completion/completions/sidekey]=share/completions/sidekey.bash
  [share/zsh/site-functions/_sidekey]=share/completions/sidekey.zsh
  [share/fish/vendor_completions.d/sidekey.fish]=share/completions/sidekey.fish
)

in_the_way() {
  echo "$1 is in the way, and is not from an earlier install; move it, and run this again." >&2
  exit 1
}

if [[ -e $home && ! -f $home/share/completions/sidekey.bash ]]; then in_the_way "$home"; fi
for link in "${!links[@]}"; do
  if [[ -e $prefix/$link && ! $prefix/$link -ef $home/${links[$link]} ]]; then in_the_way "$prefix/$link"; fi
done

# Copied beside its place first, so that a failure leaves the earlier version whole.
mkdir -p "$prefix/lib"
staging=$(mktemp --directory "$prefix/lib/.sidekey-XXXXXX")
trap 'rm -rf "$staging"' EXIT
cp --recursive --preserve=mode "$tree" "$staging/new"
if [[ -e $home ]]; then mv "$home" "$staging/old"; fi
mv "$staging/new" "$home"
for link in "${!links[@]}"; do
  mkdir -p "$(dirname "$prefix/$link")"
  ln --symbolic --relative --force "$home/${links[$link]}" "$prefix/$link"
done
echo "Installed $("$prefix/bin/sidekey" --version) as $prefix/bin/sidekey" >&2

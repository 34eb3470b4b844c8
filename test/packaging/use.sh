#!/usr/bin/env bash
# Usage: use.sh PROGRAM COMPLETION
# What a new user does with an installed sidekey, in a folder that holds the demo's flights.
set -euo pipefail
sidekey=$1

expect() {
  [[ $3 == "$2" ]] && return
  echo "$1: expected '$2', and found '$3'" >&2
  exit 1
}

home=$(dirname "$(dirname "$(realpath "$sidekey")")")
expect "libraries that are neither its own nor the C library's" "" \
  "$(ldd "$home/bin/sidekey" | grep '=>' | grep -vF "=> $home/" |
    grep -vE '^\s*lib(c|m|dl|pthread|rt|resolv|util)\.so' || true)"
expect "--version" sidekey "$("$sidekey" --version | cut -d ' ' -f 1)"

"$sidekey" load flights flights-2013-07.csv.gz --key year,month,day,carrier,flight,origin >/dev/null
"$sidekey" build flights 'by_tail=>cf:[tailnum]'
expect "rows of one aircraft" "$(gzip -dc flights-2013-07.csv.gz | grep -cw N14228)" \
  "$("$sidekey" query flights --where "tailnum = 'N14228'" --use-index by_tail --format jsonl | wc -l)"
"$sidekey" drill kill-master

# shellcheck disable=SC1090
source "$2"
COMP_WORDS=(sidekey query flights --use-i)
COMP_CWORD=3
_sidekey
expect "the completion of --use-i" --use-index "${COMPREPLY[*]}"

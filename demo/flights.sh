#!/usr/bin/env bash
# Loads a month of flights, builds two indexes, and runs one query with and without them.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

unset SIDEKEY_CONNECT
export SIDEKEY_DATA=build/demo-data
rm -rf "$SIDEKEY_DATA"

sidekey() {
  local word shown=sidekey
  for word in "$@"; do
    if [[ $word =~ ^[[:alnum:]_,./-]+$ ]]; then shown+=" $word"; else shown+=" \"$word\""; fi
  done
  printf '\n$ %s\n' "$shown"
  build/sidekey "$@" 2>&1
}

sidekey load flights demo/flights-2013-07.csv.gz --key year,month,day,carrier,flight,origin
sidekey build flights 'by_tail=>cf:[tailnum],[day]#by_delay=>cf:[dep_delay]' \
  --covered 'by_tail=>cf:[dest],[dep_delay]'
query=(query flights --where "tailnum = 'N14228' AND day >= 6" --columns day,dest,dep_delay --stats)
sidekey "${query[@]}"
sidekey "${query[@]}" --no-index

printf '\nThe index answered without reading a row of the table. To go on from here:\n'
printf '  build/sidekey query flights --where "dep_delay > 600" --data %s\n' "$SIDEKEY_DATA"

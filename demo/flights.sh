#!/usr/bin/env bash
# Loads a month of flights, builds two indexes, and runs one query with and without them. Then it
# indexes a Delta table.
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

printf '\nThe index answered without reading a row of the table.\n'

printf '\nNext, a Delta table is indexed where it lies, at its first version.\n'
sidekey attach week demo/flights-delta --snapshot 0
sidekey build week 'by_tail=>cf:[tailnum]' --covered 'by_tail=>cf:[day],[dest]'
printf '\nLater commits add a day and delete some rows. The index is behind, and the answer exact.\n'
sidekey attach week demo/flights-delta
query=(query week --where "tailnum = 'N14228'" --columns day,dest)
sidekey "${query[@]}"
sidekey "${query[@]}" --explain
sidekey shell -e 'UPDATE INDEX ON week'

printf '\nTo go on from here:\n'
printf '  build/sidekey query flights --where "dep_delay > 600" --data %s\n' "$SIDEKEY_DATA"

#!/usr/bin/env bash
# Writes paused/VERSION.tar.gz: a data directory in which the given sidekey has left jobs half done
# and paused. test/cli/stored_versions_test.cpp resumes them.
#
#   test/stored/write-paused.sh build/sidekey
set -euo pipefail

binary=$(realpath "${1:?give the sidekey binary}")
kept=$(dirname "$(realpath "${BASH_SOURCE[0]}")")/paused/$("$binary" --version | cut -d' ' -f2)

# Jobs record their workers' host, so it gets a neutral name.
if [[ $HOSTNAME != stored ]]; then
  exec unshare --map-root-user --uts bash -c \
    'hostname stored && HOSTNAME=stored exec unshare --map-user=65534 bash "$@"' - "$0" "$binary"
fi
if [[ -e $kept.tar.gz ]]; then
  echo "$kept.tar.gz exists, and a version's data is written only once." >&2
  exit 1
fi

unset SIDEKEY_DATA SIDEKEY_CONNECT
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
sidekey() { "$binary" "$@"; }

# The keys descend, so that a load must sort them.
rows() {
  echo id,hundreds
  for ((id = 20000; id > 0; id--)); do echo "$id,$((id / 100))"; done
}

# Runs a throttled command for a few seconds, kills it, and pauses the job that it leaves.
interrupt() {
  "$binary" "$@" --max-rows-per-second 2000 < <(rows) &
  sleep 5
  kill -KILL $!
  wait $! 2>/dev/null || true
  sidekey job pause "$(sidekey job list --format csv | grep ,running, | cut -d, -f1)"
}

rows | sidekey load loaded - --key id
sidekey build loaded copy --base --sort-by id --shards 4
sidekey export loaded copy lake
# This path follows the archive wherever it is unpacked.
sidekey attach lake /proc/self/cwd/lake

interrupt build loaded 'by_hundreds=>cf:[hundreds]'
interrupt build lake 'by_hundreds=>cf:[hundreds]'
interrupt verify loaded copy
interrupt profile loaded
interrupt load late - --key id

# RocksDB's LOG and OPTIONS files describe the machine, and it needs neither to open.
find sidekey-data/log \( -name 'LOG*' -o -name 'OPTIONS-*' -o -type s \) -delete
mkdir -p "$(dirname "$kept")"
tar --create --sort=name --owner=0 --group=0 --numeric-owner --mtime=@0 sidekey-data lake |
  gzip --best --no-name >"$kept.tar.gz"

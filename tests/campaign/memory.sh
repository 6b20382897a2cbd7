#!/usr/bin/env bash
# memory.sh SHDIFF [OPTIONS OF fuzz]: runs a campaign, and prints each minute the most memory that
# the coordinator and any one worker have held, and the size of the database.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$1" fuzz --db "$work/shdiff.db" "${@:2}" 2>/dev/null &
run=$!
peak_megabytes() { awk '/^VmHWM/ && $2 > most { most = $2 } END { print int(most / 1024) }' "$@"; }
while sleep 60 && [[ -e /proc/$run ]]; do
  mapfile -t workers < <(pgrep -P $run | sed 's|.*|/proc/&/status|')
  echo "$((SECONDS / 60)) min: coordinator $(peak_megabytes /proc/$run/status) MB," \
    "worker $(peak_megabytes /dev/null "${workers[@]}") MB, database $(du -sk "$work" | cut -f1) kB"
done
wait $run || true
times

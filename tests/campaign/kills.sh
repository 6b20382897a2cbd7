#!/usr/bin/env bash
# kills.sh BUILD_FOLDER [COUNT]: kills a worker, or the whole run, at COUNT random moments. After each,
# the database must be sound and hold every finding that was announced. All the while a second run
# shares the database, and a report reads it.
set -euo pipefail
shdiff=$(realpath "$1/shdiff") planted=$(realpath "$1/planted") count=${2:-200}
work=$(mktemp -d)
trap 'kill -9 $(jobs -p) 2>/dev/null || true; rm -rf "$work"' EXIT
cd "$work"
fail() { echo "kill $round: $*" && cat ./*.out ./*.err && exit 1; }
pause_below() { sleep "0.$(printf %03d $((RANDOM % $1)))"; } # milliseconds
await_finding() {
  until [[ -s first.out ]]; do
    kill -0 "$first" || fail "the run ended"
    sleep 0.01
  done
}

kill_run() {
  # Either as it starts and makes the database, or in the thick of its work.
  ((round % 6 == 1)) || await_finding
  pause_below $((round % 6 == 1 ? 100 : 300))
  kill -9 "$first"
  expected=137
}

kill_worker() {
  await_finding
  pause_below 300
  until pkill -9 -P "$first"; do sleep 0.01; done
  pause_below 100
  kill -TERM "$first"
  expected=1
}

check_database() {
  [[ $(sqlite3 -cmd '.timeout 9000' shdiff.db 'PRAGMA integrity_check; PRAGMA foreign_key_check') == ok ]] ||
    fail "the database is damaged"
  while IFS= read -r line; do
    [[ $line =~ ^finding\ ([0-9]+)\ [^:]*:\ (.*) ]] || continue
    [[ $("$shdiff" show "${BASH_REMATCH[1]}") == *"${BASH_REMATCH[2]}"* ]] || fail "lost: $line"
    announced=$((announced + 1))
  done < <(cat first.out second.out)
}

fuzz=("$shdiff" fuzz --via "'$planted' all {in} {out}" --instructions 150 -j 1 --time 10m)
announced=0
for ((round = 1; round <= count; round++)); do
  ((round % 6 != 1)) || rm -f shdiff.db* # the other rounds go on from what a kill left
  : >first.out
  "${fuzz[@]}" >first.out 2>first.err &
  first=$!
  "${fuzz[@]}" >second.out 2>second.err &
  second=$!
  if ((round % 2)); then kill_run; else kill_worker; fi
  [[ ! -f shdiff.db ]] || "$shdiff" report -o report >/dev/null || fail "the report failed"
  kill -9 "$second" || fail "the second run ended"
  wait "$second" || true
  status=0
  wait "$first" || status=$?
  ((status == expected)) || fail "exit $status"
  [[ ! -f shdiff.db ]] || check_database
done 2> >(grep -v ' Killed  ' >&2)
((announced > 0)) || fail "nothing was announced"
echo "$count kills; all $announced announced findings were kept"

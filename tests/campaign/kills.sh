#!/usr/bin/env bash
# kills.sh BUILD_FOLDER [COUNT]: kills a worker, or the whole run, at COUNT random moments. After each,
# the database must be sound and hold every finding that was announced. All the while a second run
# shares the database, and a reader reads it.
set -euo pipefail
shdiff=$(realpath "$1/shdiff") planted=$(realpath "$1/planted") count=${2:-200}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
fail() { echo "kill $round: $*" && cat ./*.out ./*.err && exit 1; }

announced=0
for ((round = 1; round <= count; round++)); do
  rm -f shdiff.db*
  fuzz=("$shdiff" fuzz --via "'$planted' all {in} {out}" --instructions 100 -j 1 --time 1m)
  "${fuzz[@]}" >first.out 2>first.err &
  first=$!
  "${fuzz[@]}" >second.out 2>second.err &
  second=$!
  sleep "0.$(printf %03d $((RANDOM % 500)))"
  status=0
  if ((round % 2)); then
    kill -9 $first && wait $first 2>/dev/null || status=$?
  else
    until worker=$(pgrep -P $first) && [[ -s first.out ]]; do sleep 0.02; done
    kill -9 $worker
    sleep "0.0$((RANDOM % 10))"
    kill -TERM $first
  fi
  [[ ! -f shdiff.db ]] || "$shdiff" findings >/dev/null || fail "a reader failed"
  kill -9 $second
  wait $second 2>/dev/null || true
  ((status)) || wait $first || status=$?
  ((status == (round % 2 ? 137 : 1))) || fail "exit $status"
  [[ -f shdiff.db ]] || continue
  [[ $(sqlite3 -cmd '.timeout 9000' shdiff.db 'PRAGMA integrity_check; PRAGMA foreign_key_check') == ok ]] ||
    fail "the database is damaged"
  while IFS= read -r line; do
    [[ $line =~ ^finding\ ([0-9]+)\ [^:]*:\ (.*) ]] || continue
    [[ $("$shdiff" show "${BASH_REMATCH[1]}") == *"${BASH_REMATCH[2]}"* ]] || fail "lost: $line"
    announced=$((announced + 1))
  done < <(cat first.out second.out)
done
((announced > 0)) || fail "nothing was announced"
echo "$count kills; all $announced announced findings were kept"

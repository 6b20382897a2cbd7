#!/usr/bin/env bash
# Holds exports to Google's own `amber`, which must be on PATH, as must shdiff. Not run by default.
#   amber_sample.sh findings DB        each README's commands end as their comments say
#   amber_sample.sh sound N BACKEND    the scripts of N generated cases pass on a driver that
#                                      agrees; amber's first device must be that driver
# It runs the commands that the database names, so give it only one of your own.
set -u
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
declare -A counts

# tally OUTCOME [WHAT]
tally() {
  [[ $1 == wrong ]] && grep -q 'Unable to find Vulkan device' "$scratch/log" && set -- 'beyond the device'
  counts[$1]=$((${counts[$1]:-0} + 1))
  [[ $1 != wrong ]] || printf 'wrong: %s\n%s\n' "$2" "$(tail -n 4 "$scratch/log" | cut -c1-200)"
}

ends_as_said() {
  (cd "$scratch/export" && timeout 60 sh -c "$1") >"$scratch/log" 2>&1 </dev/null
  local status=$?
  case $1 in
    *amber\ -d*'# fails') grep -q 'Verifier failed' "$scratch/log" ;;
    *'old releases'*) true ;;
    *'# fails' | *'# invalid' | *'# refuses'* | *'# crashes' | *'# does not'*) ((status != 0)) ;;
    *) ((status == 0)) ;;
  esac
}

check_finding() {
  local line
  while IFS= read -r line; do
    ends_as_said "$line" || { tally wrong "$*: $line" && return; }
  done < <(shdiff export "$@" -o "$scratch/export" --json | jq -r .commands | grep .)
  if grep -q 'There is no Amber script' "$scratch/export/README.md"; then
    tally 'as said, with no script'
  else
    tally 'as said'
  fi
}

# A compiler that refuses everything makes each case a finding, and so gets it exported.
check_sound() {
  local fuzz=(shdiff fuzz -j 1 --seed "$1" --cases 1 --instructions 200 --no-reduce -b "$2")
  rm -f "$scratch"/*.db*
  "${fuzz[@]}" --db "$scratch/driver.db" &>/dev/null || { tally 'not agreed by shdiff' && return; }
  "${fuzz[@]}" --via 'false {in} {out}' --db "$scratch/refused.db" &>/dev/null
  shdiff export 1 --original --db "$scratch/refused.db" -o "$scratch/export" &>"$scratch/log" ||
    { tally wrong "seed $1" && return; }
  if [[ ! -f $scratch/export/case.amber ]]; then
    tally 'no script'
  elif ends_as_said 'amber -d -v 1.3 --disable-spirv-val case.amber'; then
    grep -q '^IMAGE' "$scratch/export/case.amber" && tally 'pass, with images' || tally pass
  else
    tally wrong "seed $1"
  fi
}

case ${1:-} in
  findings)
    for id in $(shdiff findings --db "$2" --json | jq '.[].id'); do
      check_finding "$id" --db "$2"
      check_finding "$id" --db "$2" --original
    done
    ;;
  sound) for ((seed = 0; seed < $2; seed++)); do check_sound "$seed" "$3"; done ;;
  *) sed -n '3,5s/^# *//p' "$0" >&2 && exit 2 ;;
esac
for outcome in "${!counts[@]}"; do echo "${counts[$outcome]} $outcome"; done
[[ -z ${counts[wrong]:-} ]]

#!/usr/bin/env bash
# Tries docs/examples/slurm-nightly.sh, two nights running, on a one-node Slurm of its own that
# listens on loopback in a private network namespace. Run as root, after
#   ./dev install slurmctld slurmd slurm-client munge sqlite3 iproute2
#   cmake --build build --target shdiff planted
set -euo pipefail
[[ ${1:-} == --inside ]] || exec unshare --net "$0" --inside
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
daemons=()
trap 'kill "${daemons[@]}"; wait; rm -rf "$work"' EXIT
cd "$work"
ip link set lo up
ip address add 127.0.0.2/8 dev lo # with 127.0.0.1 alone, getaddrinfo takes IPv4 for absent

export SLURM_CONF=$work/slurm.conf SHDIFF=$root/build/shdiff
cat >slurm.conf <<END
ClusterName=shdiff
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/pgid
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=node Default=YES State=UP
END
mkdir state spool
mungekey --create --keyfile munge.key
munged --foreground --force --key-file munge.key --socket "$work/munge.socket" \
  --pid-file munge.pid --seed-file munge.seed &>munged.log &
daemons+=($!)
until [[ -S munge.socket ]]; do sleep 0.1; done
slurmctld -D &>slurmctld.log &
daemons+=($!)
slurmd -D -N node &>slurmd.log &
daemons+=($!)

wait_for() {
  for _ in {1..180}; do
    "$@" && return
    [[ $(jobs -r | wc -l) == "${#daemons[@]}" ]] || break
    sleep 1
  done
  tail -n 20 ./*.log ./*/*.log
  exit 1
}
node_is_ready() { [[ $(sinfo --noheader --format %t) == idle ]]; }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }

wait_for node_is_ready
for _ in first second; do
  "$root/docs/examples/slurm-nightly.sh" nightly.db 3 --cases 40 \
    --via "'$root/build/planted' clamp-to-constants {in} -o {out}"
  wait_for queue_is_empty
done

expect() {
  local actual
  actual=$(sqlite3 nightly.db "$2")
  [[ $actual == "$3" ]] || { echo "$1: expected $3, not $actual" && tail ./*/*.log && exit 1; }
  echo "$1: $actual"
}
expect "runs and cases" "SELECT count(*), sum(cases) FROM runs" "6|240"
expect "shards" "SELECT count(DISTINCT shard) FROM runs" 3
expect "runs that share seeds" "SELECT count(*) FROM runs a, runs b WHERE a.id < b.id
  AND a.shard = b.shard AND a.next_seed > b.first_seed" 0
expect "findings" "SELECT count(*) FROM findings" 1
test -f nightly-report/index.html

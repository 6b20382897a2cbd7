#!/usr/bin/env bash
# Runs one campaign as a Slurm job array, then merges the shards into DB and writes the report.
#   slurm-nightly.sh DB SHARDS --time 8h --via 'spirv-opt {passes} {in} -o {out}'
# DB lies on a shared file system. SBATCH_PARTITION, SBATCH_TIMELIMIT and the like apply as usual.
# It prints the id of the merging job.
set -euo pipefail
shdiff=${SHDIFF:-shdiff}

case ${1:-} in
  --shard-job)
    database=$2 folder=$3
    shift 3
    # SQLite's locks need a local disk. The copy knows the earlier findings, and the used seeds.
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    [[ ! -f $database ]] || cp "$database" "$scratch/shard.db"
    trap : TERM # at the job's time limit shdiff stops, and what it found is still handed in
    status=0
    "$shdiff" fuzz --db "$scratch/shard.db" -j "${SLURM_CPUS_ON_NODE:-1}" \
      --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" "$@" || status=$?
    "$shdiff" merge "$scratch/shard.db" -o "$folder/$SLURM_ARRAY_TASK_ID.db"
    exit $((status == 1 ? 0 : status)) # a finding is no failure of the job
    ;;
  --merge-job)
    database=$2 folder=$3
    "$shdiff" merge "$folder"/*.db -o "$database"
    rm "$folder"/*.db
    "$shdiff" report --db "$database" -o "${database%.db}-report"
    ;;
  *)
    database=$(realpath -m "${1:?usage: $0 DB SHARDS [options of shdiff fuzz]}")
    shards=${2:?usage: $0 DB SHARDS [options of shdiff fuzz]}
    shift 2
    folder=$(mktemp -d "${database%.db}-$(date +%F)-XXXX")
    array=$(sbatch --parsable --job-name shdiff --array "0-$((shards - 1))" \
      --cpus-per-task "${CPUS:-1}" --output "$folder/%a.log" \
      "$0" --shard-job "$database" "$folder" "$@")
    sbatch --parsable --job-name shdiff-merge --dependency "afterany:${array%%;*}" \
      --output "$folder/merge.log" "$0" --merge-job "$database" "$folder"
    ;;
esac

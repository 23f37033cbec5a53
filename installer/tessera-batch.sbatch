#!/usr/bin/env bash
# Runs a manifest as a Slurm job array, one shard for each task of the array:
#   sbatch --array=1-8 --gpus=1 tessera-batch.sbatch MANIFEST.csv -o DIR [FLAGS...]
# Submitting it again finishes what is left. TESSERA_CLI names the program if it is not on the PATH.
#SBATCH --job-name=tessera
#SBATCH --output=tessera-%A_%a.log
set -euo pipefail

first=${SLURM_ARRAY_TASK_MIN:-1} last=${SLURM_ARRAY_TASK_MAX:-1} count=${SLURM_ARRAY_TASK_COUNT:-1}
if [ $((last - first + 1)) -ne "$count" ]; then
  echo "tessera: the array must be one unbroken range, such as --array=1-8" >&2
  exit 2
fi
exec "${TESSERA_CLI:-tessera-cli}" batch "$@" --shard "$((${SLURM_ARRAY_TASK_ID:-1} - first + 1))/$count"

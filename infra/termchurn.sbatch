#!/usr/bin/env bash
# Counts a corpus on a Slurm cluster: sbatch infra/termchurn.sbatch INPUT... --store DIR [more flags]
# termchurn, the inputs and the store must be on a file system that every node sees: see docs/clusters.md.
#SBATCH --job-name=termchurn
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=16
#SBATCH --mem=128G
#SBATCH --time=02:00:00
set -euo pipefail

# The bundled MPICH talks to Slurm through PMI-2. For the site's own MPI, name its library, and its --mpi if need be:
# export MPI4PY_LIBMPI=/opt/openmpi/lib/libmpi.so.40
launcher=${TERMCHURN_LAUNCHER:-srun --mpi=pmi2 --kill-on-bad-exit}

tasks=${SLURM_NTASKS:-$((SLURM_JOB_NUM_NODES * ${SLURM_NTASKS_PER_NODE:-1}))}

# Slurm gives memory in MiB, and a tenth is left for the system. --mem=0 gives no figure, so termchurn's default holds.
memory=()
if ((${SLURM_MEM_PER_NODE:-0} > 0)); then
    memory=(--memory "$((SLURM_MEM_PER_NODE * 9 / 10))MiB")
fi

# One task is the manager.
exec termchurn run \
    --no-prefect \
    --launcher "$launcher" \
    --workers $((tasks > 1 ? tasks - 1 : 1)) \
    ${memory[@]+"${memory[@]}"} \
    --scratch "${TMPDIR:-/tmp}" \
    --min-count auto \
    "$@"

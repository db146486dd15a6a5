#!/usr/bin/env bash
# Counts a corpus on a Slurm cluster: sbatch infra/termchurn.sbatch INPUT... --store DIR [more flags]
# termchurn, the inputs and the store must be on a file system that every node sees. This script has not been run on
# a real cluster: see docs/scale.md.
#SBATCH --job-name=termchurn
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=16
#SBATCH --mem=128G
#SBATCH --time=02:00:00
set -euo pipefail

# The bundled MPICH talks to Slurm through PMI-2. For the site's own MPI, name its library, and its --mpi if need be:
# export MPI4PY_LIBMPI=/opt/openmpi/lib/libmpi.so.40
launcher=${TERMCHURN_LAUNCHER:-srun --mpi=pmi2 --kill-on-bad-exit}

# One task is the manager. Slurm gives memory in MiB; a tenth is left for the system.
exec termchurn run \
    --no-prefect \
    --launcher "$launcher" \
    --workers $((SLURM_NTASKS - 1)) \
    --memory $((SLURM_MEM_PER_NODE * 9 / 10))MiB \
    --scratch "${TMPDIR:-/tmp}" \
    --min-count auto \
    "$@"

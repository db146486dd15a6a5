-- table: One row per MPI rank and stage. Rank 0 is the manager.
SELECT rank, host, stage, seconds, cpu_seconds, bytes_exchanged, bytes_spilled, peak_memory
FROM input_ranks

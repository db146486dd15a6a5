"""The MPI stage: it reads, tokenises and counts. It knows nothing of Prefect or DuckDB."""

-- view: One row per n-gram that reaches the cut-off, with its counts. Internal: use ngrams.
SELECT * EXCLUDE (signed_df), abs(signed_df) AS df, signed_df < 0 AS is_stop
FROM ngram_rows

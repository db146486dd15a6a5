-- table: One row per n-gram that reaches the cut-off, in the form that loads soonest. Internal: use ngrams.
-- A column of single bytes loads several times as slowly as one of integers, so is_stop is the sign of signed_df.
-- There is an ngram_id only with --group-by. With --min-count auto, ranks wrote rows before they knew the cut-off.
SELECT *
FROM input_ngrams
WHERE tf >= getvariable('min_count')

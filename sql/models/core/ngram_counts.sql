-- table: One row per n-gram that reaches the cut-off, with its counts in as few bits as will do. Internal: use ngrams.
-- There is an ngram_id only with --group-by. With --min-count auto, ranks wrote rows before they knew the cut-off.
SELECT *
FROM input_ngrams
WHERE tf >= getvariable('min_count')

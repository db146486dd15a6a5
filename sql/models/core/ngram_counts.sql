-- table: One row per n-gram that reaches the cut-off, with its counts alone. Internal: use ngrams.
SELECT word AS ngram, 1::UTINYINT AS n, tf, df, is_stop, word_id::BIGINT AS ngram_id
FROM words
WHERE tf >= getvariable('min_count') AND getvariable('shortest') = 1

UNION ALL

-- With --min-count auto, ranks wrote some rows before they knew the final cut-off.
SELECT ngram, n, tf, df, is_stop, ngram_id
FROM input_ngrams
WHERE tf >= getvariable('min_count')

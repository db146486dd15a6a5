-- table: One row per group and n-gram, both as numbers. Internal: use group_ngrams.
SELECT group_id, ngram_id, tf, df
FROM input_group_counts
WHERE corpus_tf >= getvariable('min_count')

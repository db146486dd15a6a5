-- 1 <= df <= min(tf, D).
SELECT n, tf, df
FROM (SELECT n, tf, df FROM ngram_counts UNION ALL SELECT 1, tf, df FROM words)
WHERE df < 1 OR df > tf OR df > getvariable('documents')

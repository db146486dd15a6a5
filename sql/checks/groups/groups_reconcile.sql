-- The groups' counts add up to those of the corpus.
SELECT sum(tf) AS tf, sum(df) AS df FROM group_counts
EXCEPT
SELECT sum(tf), sum(df) FROM ngram_counts

-- view: One row per group and n-gram of ngrams that occurs in it.
SELECT
    group_names.group_name AS group_name,
    ngram_counts.ngram AS ngram,
    ngram_counts.n::INTEGER AS n,
    group_counts.tf::BIGINT AS tf,
    group_counts.df::BIGINT AS df
FROM group_counts
JOIN group_names USING (group_id)
JOIN ngram_counts USING (ngram_id)

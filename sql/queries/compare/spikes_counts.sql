-- The n-grams that enough of a period's documents hold, given how many hold them in the period and its baseline.
SELECT
    ngram,
    period.n::INTEGER AS n,
    period.df::BIGINT AS count,
    (span.df - period.df)::BIGINT AS other_count,
    count::DOUBLE AS scored,
    other_count::DOUBLE AS other_scored,
    hash(span.tf) AS totals
FROM period.ngram_counts AS period
JOIN span.ngram_counts AS span USING (ngram)
JOIN critical ON critical.total = span.df
WHERE period.df >= critical.least AND NOT span.is_stop

-- Each n-gram of one database, with its count in another. If that one holds the first, the first's is taken away.
-- One under the other's cut-off has no count yet, and is scored as 0, the most that it could differ.
WITH paired AS (
    SELECT
        ngram,
        own.n::INTEGER AS n,
        if($by = 'tf', own.tf, own.df)::BIGINT AS count,
        if($by = 'tf', other.tf, other.df)::BIGINT - if($holds_own, count, 0) AS other_count,
        hash(own.tf::BIGINT, other.tf::BIGINT) AS totals
    FROM own.ngram_counts AS own
    LEFT JOIN other.ngram_counts AS other USING (ngram)
    WHERE own.n BETWEEN $shortest AND $longest
)

SELECT *, count::DOUBLE AS scored, coalesce(other_count, 0)::DOUBLE AS other_scored
FROM paired

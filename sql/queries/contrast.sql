-- Two counts of each n-gram, out of two sizes, ranked by the evidence that their rates differ: Dunning's
-- log-likelihood in the two-cell form of Rayson and Garside, with Hardie's log ratio as the size of the difference.
WITH rated AS (
    SELECT *, (scored + other_scored) / ($size + $other_size) AS rate
    FROM counts
    WHERE ($direction != 'falling' AND scored * $other_size > other_scored * $size)
        OR ($direction != 'rising' AND scored * $other_size < other_scored * $size)
),

measured AS (
    SELECT
        * EXCLUDE (rate),
        2 * if(scored > 0, scored * ln(scored / ($size * rate)), 0)
        + 2 * if(other_scored > 0, other_scored * ln(other_scored / ($other_size * rate)), 0) AS log_likelihood,
        log2(if(scored > 0, scored, 0.5) / $size) - log2(if(other_scored > 0, other_scored, 0.5) / $other_size) AS log_ratio,
        scored * $other_size > other_scored * $size AS is_higher
    FROM rated
)

SELECT *
FROM measured
WHERE log_likelihood > 1e-9
ORDER BY round(log_likelihood, 9) DESC, ngram
LIMIT $limit

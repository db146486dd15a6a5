-- Two counts of each n-gram, out of two sizes, with the evidence that their rates differ: Dunning's log-likelihood in
-- the two-cell form of Rayson and Garside. `strength` is that without its rounding error.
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
        scored * $other_size > other_scored * $size AS is_higher
    FROM rated
)

SELECT *, round(log_likelihood, 9) AS strength
FROM measured
WHERE log_likelihood > 1e-9

-- The findings of a page, with Hardie's log ratio as the size of each difference, and the G² of the whole 2×2 table:
-- the two cells of log_likelihood, and the two of what does not have the n-gram.
WITH completed AS (
    SELECT
        *,
        $size - scored AS rest,
        $other_size - other_scored AS other_rest,
        (rest + other_rest) / ($size + $other_size) AS rest_rate
    FROM findings
)

SELECT
    * EXCLUDE (rest, other_rest, rest_rate),
    log2(if(scored > 0, scored, 0.5) / $size) - log2(if(other_scored > 0, other_scored, 0.5) / $other_size) AS log_ratio,
    log_likelihood
    + 2 * if(rest > 0, rest * ln(rest / ($size * rest_rate)), 0)
    + 2 * if(other_rest > 0, other_rest * ln(other_rest / ($other_size * rest_rate)), 0) AS g2,
    100 * scored / $size AS percent,
    100 * other_scored / $other_size AS other_percent,
    1e6 * scored / $size AS per_million,
    1e6 * other_scored / $other_size AS other_per_million
FROM completed

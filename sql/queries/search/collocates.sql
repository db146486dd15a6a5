-- The words near a pattern's hits, by Rychlý's logDice, Church and Hanks's mutual information, the t-score, and
-- Dunning's log-likelihood, which is negative for a word that is rarer there than elsewhere.
WITH counted AS (
    SELECT word, count, tf, $window * tf / $tokens AS expected
    FROM near
    JOIN frequencies USING (word)
    WHERE count >= $min_count
),

-- This word or another, inside the windows or outside. Windows may overlap, and so hold more than the corpus has.
tabled AS (
    SELECT
        *,
        count::DOUBLE AS a,
        $window - count AS b,
        greatest(tf - count, 0)::DOUBLE AS c,
        greatest($tokens - tf - b, 0) AS d,
        a + b + c + d AS total
    FROM counted
),

measured AS (
    SELECT
        word,
        count,
        tf,
        expected,
        14 + log2(2 * count / ($hits + tf)) AS logdice,
        log2(count / expected) AS mi,
        (count - expected) / sqrt(count) AS t,
        2 * if(count < expected, -1, 1) * (
            a * ln(a * total / ((a + b) * (a + c)))
            + if(b > 0, b * ln(b * total / ((a + b) * (b + d))), 0)
            + if(c > 0, c * ln(c * total / ((c + d) * (a + c))), 0)
            + if(d > 0, d * ln(d * total / ((c + d) * (b + d))), 0)
        ) AS log_likelihood
    FROM tabled
)

SELECT *
FROM measured
ORDER BY
    round(CASE $by WHEN 'logdice' THEN logdice WHEN 'mi' THEN mi WHEN 't' THEN t WHEN 'count' THEN count ELSE log_likelihood END, 9) DESC,
    word
LIMIT $limit OFFSET $offset

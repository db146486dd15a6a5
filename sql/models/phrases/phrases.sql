-- table: One row per n-gram of two or more words that stands as a whole phrase. Absent with --no-phrases.
WITH measured AS (
    SELECT
        ngram,
        n::INTEGER AS n,
        tf::BIGINT AS tf,
        df::BIGINT AS df,
        entropy_of(tf, left_partial) AS left_entropy,
        entropy_of(tf, right_partial) AS right_entropy,
        -- The share of occurrences that are not part of its commonest longer form, on the worse side.
        1 - greatest(left_strongest, right_strongest) / tf AS wholeness,
        1 - own_numbers / (n + 0.1) AS wordiness,
        -- Units and pieces of tables stand beside numbers: 5 mln dlrs, 12 cts vs 9. A name may be followed by one, as
        -- in fiscal year 1950, so that side counts less. The halves keep it above 0.
        (1 - left_numbers / (tf + 0.5)) ^ 2 * (1 - right_numbers / (tf + 0.5)) AS apart_from_numbers
    FROM input_phrases
    WHERE tf >= getvariable('min_count')
),

scored AS (
    SELECT
        *,
        -- The 1 keeps an order among phrases that every document has.
        tf * log2(1 + getvariable('documents') / df)
        * wholeness
        * (wordiness * wordiness * wordiness)
        * apart_from_numbers
        * (1 - 0.5 ^ (0.25 + (left_entropy + right_entropy) / 4)) AS score
    FROM measured
)

SELECT
    ngram,
    n,
    tf,
    df,
    tf * log2(getvariable('documents') / df) AS tfidf,
    left_entropy,
    right_entropy,
    score,
    -- This also leaves the rows in order. ORDER BY would sort them a second time.
    row_number() OVER (ORDER BY round(score, 9) DESC, tf DESC, ngram) AS rank
FROM scored

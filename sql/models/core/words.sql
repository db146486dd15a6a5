-- table: One row per distinct token.
WITH sums AS (
    SELECT
        word_id,
        sum(left_total)::BIGINT AS left_total,
        sum(right_total)::BIGINT AS right_total,
        sum(left_partial) AS left_partial,
        sum(right_partial) AS right_partial,
        sum(partial) AS partial
    FROM partial_sums
    GROUP BY word_id
)

SELECT
    word_id,
    word,
    tf::BIGINT AS tf,
    df::BIGINT AS df,
    log2(getvariable('documents') / df) AS idf,
    is_stop,
    coalesce(left_total + right_total, 0) AS total,
    entropy_of(left_total + right_total, partial) AS entropy,
    entropy_of(left_total, left_partial) AS left_entropy,
    entropy_of(right_total, right_partial) AS right_entropy
FROM input_words
LEFT JOIN sums USING (word_id)

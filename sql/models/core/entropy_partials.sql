-- view: One row per word and part. The sums add across parts, and across nothing else.
SELECT
    word_id AS word_id,
    part AS part,
    sum(left_total + right_total)::BIGINT AS total,
    sum(partial) AS partial,
    sum(left_total)::BIGINT AS left_total,
    sum(left_partial) AS left_partial,
    sum(right_total)::BIGINT AS right_total,
    sum(right_partial) AS right_partial
FROM partial_sums
GROUP BY word_id, part

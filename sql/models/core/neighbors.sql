-- view: One row per word and neighbour, for each word's 20 most frequent.
WITH commonest AS (
    SELECT words.word, neighbor_id, left_count + right_count AS count, left_count, right_count
    FROM neighbor_counts
    JOIN words USING (word_id)
    -- Ids are in the order of bytes.
    QUALIFY rank() OVER (PARTITION BY words.word ORDER BY left_count + right_count DESC, neighbor_id) <= 20
)

SELECT
    commonest.word AS word,
    words.word AS neighbor,
    commonest.count::BIGINT AS count,
    commonest.left_count::BIGINT AS left_count,
    commonest.right_count::BIGINT AS right_count
FROM commonest
JOIN words ON words.word_id = commonest.neighbor_id

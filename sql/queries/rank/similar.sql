-- The words whose vectors have the greatest cosine with one word's. compute/kernels/association.py defines them:
-- a vector's squares sum to 2^41, and a context is 3 * word_id, plus 0 for before, 1 for after and 2 for near.
WITH own AS MATERIALIZED (
    SELECT context_id, weight::BIGINT AS own_weight
    FROM vectors
    WHERE word_id = $word_id
),

nearest AS MATERIALIZED (
    SELECT word_id, sum(own_weight * weight) AS product
    FROM vectors
    JOIN own USING (context_id)
    WHERE word_id <= $last_word_id AND word_id <> $word_id
    GROUP BY word_id
    ORDER BY product DESC, word_id
    LIMIT $limit OFFSET $offset
),

labelled AS MATERIALIZED (
    SELECT context_id, own_weight, [word || ' _', '_ ' || word, word][context_id % 3 + 1] AS label
    FROM own
    JOIN words ON word_id = context_id // 3
),

reasons AS (
    -- The context is in the lower half of the key, so that the more frequent one wins a tie.
    SELECT word_id, arg_max(label, (((own_weight * weight) >> 10) << 32) - context_id, $shared) AS shared
    FROM (FROM vectors SEMI JOIN nearest USING (word_id) WHERE word_id <= $last_word_id)
    JOIN labelled USING (context_id)
    GROUP BY word_id
)

SELECT word, least(1, round(product / 2 ^ 41, 5)) AS similarity, tf, shared
FROM nearest
JOIN reasons USING (word_id)
JOIN words USING (word_id)
ORDER BY product DESC, word_id

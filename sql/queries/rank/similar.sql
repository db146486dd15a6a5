-- The words whose vectors have the greatest cosine with one word's. compute/kernels/association.py defines them:
-- a vector's squares sum to 2^41, and a context is 3 * word_id, plus 0 for before, 1 for after and 2 for near.
WITH own AS MATERIALIZED (
    SELECT context_id, weight::BIGINT AS weight
    FROM vectors
    WHERE word_id = $word_id
),

products AS (
    SELECT other.word_id, context_id, own.weight * other.weight AS product
    FROM vectors AS other
    JOIN own USING (context_id)
    WHERE other.word_id <= $last_word_id AND other.word_id <> $word_id
),

nearest AS MATERIALIZED (
    SELECT
        word_id,
        sum(product) AS product,
        -- The context is in the lower half of the key, so that the more frequent one wins a tie.
        arg_max(context_id, ((product >> 10) << 32) - context_id, $shared) AS strongest
    FROM products
    GROUP BY word_id
    ORDER BY sum(product) DESC, word_id
    LIMIT $limit OFFSET $offset
),

labels AS (
    SELECT context_id, [word || ' _', '_ ' || word, word][context_id % 3 + 1] AS label
    FROM own
    JOIN words ON word_id = context_id // 3
),

reasons AS (
    SELECT word_id, product, list(label ORDER BY place) AS shared
    FROM (SELECT word_id, product, unnest(strongest) AS context_id, generate_subscripts(strongest, 1) AS place FROM nearest)
    JOIN labels USING (context_id)
    GROUP BY word_id, product
)

SELECT word, least(1, round(product / 2 ^ 41, 5)) AS similarity, tf, shared
FROM reasons
JOIN words USING (word_id)
ORDER BY product DESC, word_id

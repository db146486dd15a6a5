-- The words of a query, in order, with their weights and whether to keep them. docs/commands.md states the rule.
WITH scale AS (
    SELECT
        max(entropy) AS highest,
        round(max(entropy, 50)[least(50, 1 + count(*) // 20)], 9) AS least_generic
    FROM words
),

asked AS MATERIALIZED (
    SELECT position, word, word_id, tf, entropy, idf, word IN (FROM stoplist) AS is_stop
    FROM unnest($words::VARCHAR[]) WITH ORDINALITY AS typed (word, position)
    LEFT JOIN (FROM words WHERE word IN (SELECT unnest($words::VARCHAR[]))) USING (word)
),

-- Which further neighbours a store has depends on how the work was divided.
commonest AS (
    FROM neighbor_counts
    WHERE word_id IN (SELECT word_id FROM asked)
    QUALIFY rank() OVER (PARTITION BY word_id ORDER BY left_count + right_count DESC, neighbor_id) <= 20
),

-- A word that its neighbour in the query often has beside it, far more than by chance, as york has new.
attached AS (
    SELECT asked.position
    FROM asked
    JOIN asked AS beside ON abs(beside.position - asked.position) = 1
    JOIN commonest AS pair ON pair.word_id = beside.word_id AND pair.neighbor_id = asked.word_id
    CROSS JOIN corpus
    WHERE if(asked.position < beside.position, left_count, right_count) / beside.tf
        >= greatest(0.2, 30 * asked.tf / corpus.tokens)
        AND beside.tf >= 5
),

judged AS (
    SELECT
        asked.*,
        coalesce(1 - entropy / nullif(highest, 0), 1) AS weight,
        CASE
            WHEN is_stop THEN 0
            WHEN entropy > 0 AND round(entropy, 9) >= least_generic AND position NOT IN (FROM attached) THEN 1
            ELSE 2
        END AS standing
    FROM asked
    CROSS JOIN scale
)

SELECT word, entropy, idf, weight, standing = max(standing) OVER () AS keep
FROM judged
ORDER BY position
LIMIT $limit OFFSET $offset

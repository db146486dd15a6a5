-- The pairs of some words in which the second often has the first before it, far more than by chance: new york.
WITH asked AS MATERIALIZED (
    SELECT word, word_id, tf FROM words WHERE word IN (SELECT unnest($words::VARCHAR[]))
),

-- Which further neighbours a store has depends on how the work was divided.
commonest AS (
    FROM neighbor_counts
    WHERE word_id IN (SELECT word_id FROM asked)
    QUALIFY rank() OVER (PARTITION BY word_id ORDER BY left_count + right_count DESC, neighbor_id) <= 20
)

SELECT modifier.word AS modifier, head.word AS head
FROM commonest
JOIN asked AS head USING (word_id)
JOIN asked AS modifier ON modifier.word_id = commonest.neighbor_id
CROSS JOIN corpus
WHERE left_count >= $least_count AND left_count / head.tf >= greatest($least_share, $least_lift * modifier.tf / corpus.tokens)

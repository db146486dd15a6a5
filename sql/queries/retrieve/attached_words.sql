-- The words that often have one of some modifiers before them, far more than by chance: new york.
WITH pairs AS MATERIALIZED (
    SELECT word_id, neighbor_id, modifier.word AS modifier, head.word AS head
    FROM neighbor_counts
    JOIN words AS head USING (word_id)
    JOIN words AS modifier ON modifier.word_id = neighbor_id
    CROSS JOIN corpus
    WHERE modifier.word IN (SELECT unnest($modifiers::VARCHAR[]))
        AND left_count >= $least_count
        AND left_count / head.tf >= greatest($least_share, $least_lift * modifier.tf / corpus.tokens)
),

-- Which further neighbours a store has depends on how the work was divided.
commonest AS (
    FROM neighbor_counts
    WHERE word_id IN (SELECT word_id FROM pairs)
    QUALIFY rank() OVER (PARTITION BY word_id ORDER BY left_count + right_count DESC, neighbor_id) <= 20
)

SELECT modifier, head
FROM pairs
SEMI JOIN commonest USING (word_id, neighbor_id)

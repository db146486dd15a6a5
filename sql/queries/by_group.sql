-- One n-gram in every group. One under the cut-off was not counted, which is not the same as 0.
WITH counts AS (
    SELECT group_name, tf, df FROM group_ngrams WHERE ngram = $ngram
),

absence AS (
    SELECT CASE WHEN count(*) > 0 THEN 0 END AS count FROM counts
)

SELECT
    group_name,
    documents,
    tokens,
    coalesce(tf, absence.count) AS tf,
    coalesce(df, absence.count) AS df,
    1e6 * coalesce(tf, absence.count) / tokens AS per_million
FROM groups
LEFT JOIN counts USING (group_name)
CROSS JOIN absence
ORDER BY group_name

-- One n-gram in every group, from the database alone. One under the cut-off was not counted, which is not the same as 0.
WITH counts AS (
    SELECT group_name, tf, df FROM group_ngrams WHERE ngram = $ngram
)

SELECT
    group_name,
    documents,
    tokens,
    coalesce(tf, absent) AS tf,
    coalesce(df, absent) AS df,
    1e6 * coalesce(tf, absent) / tokens AS per_million
FROM groups
LEFT JOIN counts USING (group_name)
CROSS JOIN (SELECT CASE WHEN count(*) > 0 THEN 0 END AS absent FROM counts)
ORDER BY group_name

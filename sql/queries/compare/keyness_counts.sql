-- Each n-gram of a group, with its count there and in what the group is compared with.
WITH wanted AS (
    SELECT
        any_value(group_id) FILTER (group_name = $group) AS own,
        any_value(group_id) FILTER (group_name = $against) AS other
    FROM group_names
),

own AS (
    SELECT ngram_id, if($by = 'tf', tf, df)::BIGINT AS count FROM group_counts WHERE group_id = (SELECT own FROM wanted)
),

other AS (
    SELECT ngram_id, if($by = 'tf', tf, df)::BIGINT AS count FROM group_counts WHERE group_id = (SELECT other FROM wanted)
),

paired AS (
    SELECT
        ngram,
        n,
        tf,
        own.count,
        if($against IS NULL, if($by = 'tf', tf, df) - own.count, coalesce(other.count, 0)) AS other_count
    FROM own
    JOIN ngram_counts USING (ngram_id)
    LEFT JOIN other USING (ngram_id)
)

SELECT
    ngram,
    n::INTEGER AS n,
    count,
    other_count,
    count::DOUBLE AS scored,
    other_count::DOUBLE AS other_scored,
    hash(tf) AS totals
FROM paired

-- Each n-gram of either run, with the two counts to score. One under the cut-off is somewhere from 0 to the cut-off
-- less 1, and is taken to be as near as that allows to what no change would give.
WITH paired AS (
    SELECT
        ngram,
        coalesce(new.n, old.n)::INTEGER AS n,
        if($by = 'tf', old.tf, old.df)::BIGINT AS old_count,
        if($by = 'tf', new.tf, new.df)::BIGINT AS new_count,
        old.tf AS old_tf,
        new.tf AS new_tf
    FROM (FROM old.ngram_counts WHERE n BETWEEN $shortest AND $longest) AS old
    FULL JOIN (FROM new.ngram_counts WHERE n BETWEEN $shortest AND $longest) AS new USING (ngram)
),

bounded AS (
    SELECT
        *,
        coalesce(old_count, least($old_cut_off - 1, new_count * $old_size / $new_size))::DOUBLE AS old_bound,
        coalesce(new_count, least($new_cut_off - 1, old_count * $new_size / $old_size))::DOUBLE AS new_bound
    FROM paired
)

SELECT
    ngram,
    n,
    -- At a cut-off of 1, what is absent is known to be 0.
    coalesce(old_count, CASE WHEN $old_cut_off = 1 THEN 0 END) AS old_count,
    coalesce(new_count, CASE WHEN $new_cut_off = 1 THEN 0 END) AS new_count,
    if($only_added, new_bound - old_bound, new_bound) AS scored,
    old_bound AS other_scored,
    hash(old_tf, new_tf) AS totals
FROM bounded

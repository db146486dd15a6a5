-- table: One row per length and rank, by tf·idf, without n-grams that are all stop words.
-- Ranking every row would take longer than the rest of the run. So find each length's last place by numbers alone,
-- and rank what reaches it. Where tf·idf is 0, as it all is in a single document, tf decides.
WITH scored AS NOT MATERIALIZED (
    SELECT n, ngram, tf, df, tfidf, CASE WHEN tfidf > 0 THEN tfidf ELSE -1 / tf END AS strength
    FROM ngrams
    WHERE NOT is_stop AND tf >= getvariable('least_ranked_tf')
),

last_places AS (
    SELECT n, list_min(max(strength, getvariable('top'))) - 2e-9 AS strength
    FROM scored
    GROUP BY n
),

ranked AS (
    SELECT n, rank() OVER (PARTITION BY n ORDER BY round(tfidf, 9) DESC, tf DESC, ngram) AS rank, ngram, tf, df, tfidf
    FROM scored
    JOIN last_places USING (n)
    WHERE scored.strength >= last_places.strength
)

SELECT n, rank, ngram, tf, df, tfidf
FROM ranked
WHERE rank <= getvariable('top')
ORDER BY n, rank

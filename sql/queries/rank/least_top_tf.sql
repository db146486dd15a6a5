-- The lowest tf among the first rows by tf·idf. top_ngrams must reach that far.
SELECT coalesce(min(tf), 1) AS tf
FROM (
    FROM top_ngrams
    WHERE $length IS NULL OR n = $length
    ORDER BY round(tfidf, 9) DESC, tf DESC, ngram
    LIMIT $rows
)

-- The candidates, in the order of top_ngrams but by any measure.
SELECT ngram, n, tf, df, tfidf, ridf
FROM candidates
WHERE ($stop OR NOT is_stop)
    AND ($length IS NULL OR n = $length)
    -- The first test is the quick one.
    AND ($contains IS NULL OR (contains(ngram, $contains) AND contains(' ' || ngram || ' ', ' ' || $contains || ' ')))
ORDER BY
    CASE $by WHEN 'tfidf' THEN round(tfidf, 9) WHEN 'ridf' THEN round(ridf, 9) WHEN 'df' THEN df ELSE tf END DESC,
    tf DESC,
    ngram
LIMIT $limit OFFSET $offset

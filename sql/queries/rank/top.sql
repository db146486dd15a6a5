-- The candidates, in the order of top_ngrams but by any measure.
SELECT ngram, n, tf, df, tfidf, ridf
FROM candidates
WHERE ($stop OR NOT is_stop)
    AND ($length IS NULL OR n = $length)
    -- The scan itself runs a test of one column, even before that of tf. So $clue is empty where tf rules out more,
    -- and the exact test, which has two columns, waits for the rows that are left.
    AND contains(ngram, $clue)
    AND ($contains IS NULL OR CASE WHEN n > 0 THEN contains(' ' || ngram || ' ', ' ' || $contains || ' ') END)
ORDER BY
    CASE $by WHEN 'tfidf' THEN round(tfidf, 9) WHEN 'ridf' THEN round(ridf, 9) WHEN 'df' THEN df ELSE tf END DESC,
    tf DESC,
    ngram
LIMIT $limit OFFSET $offset

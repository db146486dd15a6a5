-- One n-gram, if it reaches the cut-off.
SELECT ngram, n, tf, df, idf, tfidf, ridf, is_stop
FROM ngrams
WHERE ngram = $ngram

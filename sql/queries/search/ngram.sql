-- One n-gram, if it reaches the cut-off. Its length lets the scan pass over most of the table.
SELECT ngram, n, tf, df, idf, tfidf, ridf, is_stop
FROM ngrams
WHERE n = $n AND ngram = $ngram

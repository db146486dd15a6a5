-- view: One row per n-gram whose tf reaches the cut-off.
SELECT
    ngram AS ngram,
    n::INTEGER AS n,
    tf::BIGINT AS tf,
    df::BIGINT AS df,
    log2(corpus.documents / df) AS idf,
    tf * log2(corpus.documents / df) AS tfidf,
    -- 1 - exp(-x) loses its digits where x is tiny; the start of its series does not.
    log2(corpus.documents / df) + log2(
        CASE
            WHEN tf / corpus.documents < 1e-5 THEN tf / corpus.documents * (1 - tf / corpus.documents / 2)
            ELSE 1 - exp(-tf / corpus.documents)
        END
    ) AS ridf,
    is_stop AS is_stop
FROM ngram_counts
CROSS JOIN corpus

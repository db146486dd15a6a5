-- What the store knows of some distinct words, as terms of a search. docs/applications.md explains the weight.
WITH known AS (
    SELECT word, tf, df, entropy, idf, idf + log2(1 - exp(-tf / documents)) AS ridf
    FROM words
    CROSS JOIN corpus
    WHERE word IN (SELECT unnest($words::VARCHAR[]))
),

-- The residual idf of a rare word is mostly chance, so it is drawn towards that of a middling topic word.
smoothed AS (
    SELECT word, tf, df, entropy, idf, (coalesce(ridf * df, 0) + $prior_ridf * $prior_df) / (coalesce(df, 0) + $prior_df) AS ridf
    FROM unnest($words::VARCHAR[]) AS typed (word)
    LEFT JOIN known USING (word)
)

SELECT word, coalesce(tf, 0) AS tf, coalesce(df, 0) AS df, entropy, idf, 1 - 0.5 ^ ($least_bits + greatest(0, ridf)) AS weight
FROM smoothed

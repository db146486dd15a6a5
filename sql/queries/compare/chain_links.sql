-- The pairs of n-grams of the longest length that never occur apart: the second follows wherever the first occurs.
WITH links AS (
    SELECT place, totals, regexp_replace(ngram, ' [^ ]*$', '') AS head, substr(ngram, strpos(ngram, ' ') + 1) AS tail
    FROM candidates
    WHERE n = $longest AND n > 1
),

only_endings AS (
    SELECT links.*
    FROM links
    SEMI JOIN (FROM candidates WHERE n = $longest - 1) AS shorter
        ON shorter.ngram = links.head AND shorter.totals = links.totals
)

SELECT links.place, successor.place AS successor
FROM links
JOIN only_endings AS successor ON successor.head = links.tail AND successor.totals = links.totals

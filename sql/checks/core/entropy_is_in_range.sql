-- 0 <= entropy <= log2(total), both as published and before it was clamped.
SELECT word_id
FROM words
WHERE (entropy IS NULL) <> (total = 0) OR (total > 0 AND entropy NOT BETWEEN 0 AND log2(total))

UNION ALL

SELECT word_id
FROM partial_sums
WHERE partial / (left_total + right_total) NOT BETWEEN 0 AND log2(left_total + right_total) + 1e-9

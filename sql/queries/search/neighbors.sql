-- One word's most frequent neighbours.
SELECT neighbor, count, left_count, right_count
FROM neighbors
WHERE word = $word
ORDER BY count DESC, neighbor

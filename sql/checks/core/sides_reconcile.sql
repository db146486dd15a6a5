-- Every pair of neighbours is counted once from the left and once from the right.
SELECT sum(left_total) AS left_total, sum(right_total) AS right_total
FROM partial_sums
HAVING sum(left_total) <> sum(right_total)

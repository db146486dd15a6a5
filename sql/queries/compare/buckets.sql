-- Each bucket, numbered in order from 0. `named` has each value's name, and its place in the order.
SELECT name, row_number() OVER (ORDER BY name = $none, min(place), name) - 1 AS bucket
FROM named
GROUP BY name

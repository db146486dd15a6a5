-- How many rows top.sql has. Counting its result would sort them all first.
SELECT count(*)
FROM candidates
WHERE ($stop OR NOT is_stop)
    AND ($length IS NULL OR n = $length)
    AND ($contains = '' OR contains(' ' || ngram || ' ', ' ' || $contains || ' '))

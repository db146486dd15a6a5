-- table: One row per stage of the run, in order.
SELECT stage, seconds
FROM input_stages

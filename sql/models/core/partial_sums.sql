-- table: One row per word and piece of a part, as the ranks wrote them. Internal: use entropy_partials.
SELECT word_id, part, left_total, right_total, left_partial, right_partial, partial
FROM input_partials

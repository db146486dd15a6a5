-- table: One row per word and neighbour that is among its 20 most frequent in some part. Internal: use neighbors.
SELECT word_id, neighbor_id, left_count, right_count
FROM input_neighbors

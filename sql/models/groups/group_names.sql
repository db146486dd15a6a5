-- table: One row per group, with its number. Internal: use groups.
SELECT group_id, group_name
FROM input_groups

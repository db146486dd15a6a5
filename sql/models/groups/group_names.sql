-- table: One row per group, with its number. Internal: use groups.
SELECT (row_number() OVER (ORDER BY group_name))::UINTEGER AS group_id, group_name
FROM groups

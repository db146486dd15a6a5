-- table: One row per record, part of a file or whole file that was left out.
SELECT source_files.path, input_rejects.line, input_rejects.reason
FROM input_rejects
JOIN source_files USING (source_id)
UNION ALL
SELECT path, 1 AS line, reason
FROM input_left_out
ORDER BY path, line

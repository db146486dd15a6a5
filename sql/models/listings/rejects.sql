-- table: One row per record that --on-error skip left out.
SELECT source_files.path, input_rejects.line, input_rejects.reason
FROM input_rejects
JOIN source_files USING (source_id)
ORDER BY path, line

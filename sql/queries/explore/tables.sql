-- One row per column of a public table or view.
WITH relations AS (
    SELECT database_name, table_name, comment FROM duckdb_tables()
    UNION ALL
    SELECT database_name, view_name, comment FROM duckdb_views()
)

SELECT table_name AS "table", column_name AS "column", data_type AS type, columns.comment, relations.comment AS table_comment
FROM duckdb_columns() AS columns
JOIN relations USING (database_name, table_name)
WHERE database_name = current_database() AND NOT contains(relations.comment, 'Internal')
ORDER BY table_name, column_index

-- One row about one field. `valued` has a row for each document and value.
WITH counted AS (
    SELECT value, count(*) AS documents FROM valued WHERE value IS NOT NULL GROUP BY value
),

commonest AS (
    FROM counted ORDER BY documents DESC, value LIMIT $values
)

SELECT
    $field AS field,
    $type AS type,
    (SELECT count(DISTINCT doc_id) FROM valued WHERE value IS NOT NULL) AS documents,
    count(*) AS "distinct",
    min(value)::VARCHAR AS least,
    max(value)::VARCHAR AS greatest,
    (SELECT coalesce(list(value::VARCHAR ORDER BY documents DESC, value), []) FROM commonest) AS commonest,
    (SELECT coalesce(list(documents ORDER BY documents DESC, value), []) FROM commonest) AS counts
FROM counted

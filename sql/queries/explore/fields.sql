-- One row for each of some fields of one type. `counted` has their values, with the documents that have each.
WITH summarised AS (
    SELECT
        field AS number,
        sum(first_in)::BIGINT AS documents,
        count(*) AS "distinct",
        arg_min(name, value) AS least,
        arg_max(name, value) AS greatest,
        arg_min({'name': name, 'documents': documents}, (-documents, value), $values) AS best
    FROM counted
    GROUP BY field
)

SELECT
    $names[number + 1] AS field,
    $type AS type,
    coalesce(documents, 0) AS documents,
    coalesce("distinct", 0) AS "distinct",
    least,
    greatest,
    coalesce(list_transform(best, lambda one: one.name), []) AS commonest,
    coalesce(list_transform(best, lambda one: one.documents), []) AS counts
FROM range(len($names)) AS numbers (number)
LEFT JOIN summarised USING (number)

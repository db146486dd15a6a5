-- One row for each of some fields of one type. `counted` has each field's values, with the documents that have each.
WITH summarised AS (
    SELECT
        field,
        sum(first_in)::BIGINT AS documents,
        count(*) AS "distinct",
        arg_min(name, value) AS least,
        arg_max(name, value) AS greatest,
        arg_min({'name': name, 'documents': documents}, (-documents, value), $values) AS best
    FROM counted
    GROUP BY field
)

SELECT
    * EXCLUDE (best),
    list_transform(best, lambda one: one.name) AS commonest,
    list_transform(best, lambda one: one.documents) AS counts
FROM summarised

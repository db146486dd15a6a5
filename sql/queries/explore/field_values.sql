-- Each value of one field, commonest first. `valued` has a row for each document and value.
SELECT value::VARCHAR AS value, count(*) AS documents, sum(tokens)::BIGINT AS tokens
FROM valued
WHERE value IS NOT NULL
GROUP BY valued.value
ORDER BY documents DESC, valued.value

-- Each value of one field, commonest first. `counted` has its values, with the documents that have each.
SELECT name AS value, documents, tokens
FROM counted
ORDER BY documents DESC, counted.value

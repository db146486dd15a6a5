-- The distinct matches of a pattern, commonest first.
SELECT form, tf, df
FROM forms
ORDER BY tf DESC, form
LIMIT $limit OFFSET $offset

-- Repeated passages, by df or by the tokens that all but one copy take up. Unless $everything, filler comes last.
-- Filler is mostly numbers, hexadecimal and single letters, or a few tokens over and over. Its start tells.
WITH passages AS (
    SELECT *, string_split(left(text, 400), ' ')[:30] AS first_tokens FROM repeats
)
SELECT text, n, tf, df, id, path, doc_id
FROM passages
ORDER BY
    NOT $everything AND (
        2 * len(list_filter(first_tokens, lambda token: regexp_matches(token, '^(\PL|[a-z]$|[a-f]\d[\da-f]*$)')))
        > len(first_tokens)
        OR 3 * list_unique(first_tokens) <= len(first_tokens)
    ),
    if($by = 'df', df, 0) DESC, n * (tf - 1) DESC, tf DESC, text

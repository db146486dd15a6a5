-- table: One row per repeated passage of at least --repeats tokens, with the first document that has it.
SELECT input_repeats.text, input_repeats.n, input_repeats.tf, input_repeats.df, doc_id, documents.id, documents.path
FROM input_repeats
JOIN documents USING (doc_id)

-- table: One row per stop word, whether or not the corpus has it.
SELECT word
FROM input_stoplist

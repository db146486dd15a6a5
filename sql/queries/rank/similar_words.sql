-- A word's number, and that of the last word that is frequent enough to be listed. The most frequent word is 1.
SELECT max(word_id) FILTER (word = $word) AS word_id, count(*) FILTER (tf >= $least_tf) AS last_word_id
FROM words

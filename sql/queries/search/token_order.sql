-- Each token's rank in the alphabetical order of a language, by ICU. Tokens that ICU finds equal go by their bytes.
SELECT dense_rank() OVER (ORDER BY icu_sort_key(token, $language), token) AS rank
FROM tokens
ORDER BY place

-- The best keyphrases of each document. docs/commands.md describes the score.
WITH counted AS (
    SELECT
        document, n, token_1, token_2, token_3, token_4, last_token, is_all_content,
        count(*) AS tf,
        min(position) AS first_position,
        -- An occurrence counts in full only where it is not part of a longer run of content words.
        sum(if(follows_content, 2, 5) * if(precedes_content, 1, 4)) / 20 AS standing
    FROM candidates
    GROUP BY ALL
    HAVING is_all_content OR count(*) > 1
),

scored AS (
    SELECT
        document, id, n, tf, first_position,
        concat_ws(' ', one.word, two.word, three.word, four.word) AS tag,
        CASE
            -- The longer a document, the more its single words say, and the less a phrase that it uses once.
            WHEN n = 1 THEN tf * least(0.4, greatest(0.1, length / 1200))
            ELSE standing * if(is_all_content, one.opening * last.closing, 0.5) * if(n = 4, 0.7, 1)
        END
        * sqrt(
            least(one.burstiness, two.burstiness, three.burstiness, four.burstiness)
            * list_avg([one.specificity, two.specificity, three.specificity, four.specificity])
            * list_avg([one.rarity, two.rarity, three.rarity, four.rarity])
        )
        * (1 + 3 / (1 + first_position / 20)) AS score
    FROM counted
    JOIN tagged USING (document)
    JOIN tag_words AS last ON last.token = last_token
    JOIN tag_words AS one ON one.token = token_1
    LEFT JOIN tag_words AS two ON two.token = token_2
    LEFT JOIN tag_words AS three ON three.token = token_3
    LEFT JOIN tag_words AS four ON four.token = token_4
),

-- What occurs only within a better tag adds nothing to it.
whole AS (
    SELECT *
    FROM scored
    ANTI JOIN (
        SELECT document, tf, score, n AS outer_n, first_position AS outer_start, first_position + unnest(range(n)) AS position
        FROM scored
        WHERE n > 1
    ) AS longer
        ON longer.document = scored.document AND longer.position = scored.first_position AND longer.tf = scored.tf
        AND outer_n > scored.n AND outer_start + outer_n >= scored.first_position + scored.n
        AND round(longer.score, 9) >= round(scored.score, 9)
)

SELECT id, tag, score
FROM whole
QUALIFY row_number() OVER (PARTITION BY document ORDER BY round(score, 9) DESC, tag) - $offset
    BETWEEN 1 AND coalesce($limit, 2 ^ 62)
ORDER BY document, round(score, 9) DESC, tag

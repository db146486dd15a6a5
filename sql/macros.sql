-- Heafield's streaming form of entropy, in bits. What is within rounding error of 0 is 0.
CREATE TEMPORARY MACRO entropy_of(total, partial) AS CASE
    WHEN total IS NULL OR total = 0 THEN NULL
    WHEN log2(total) - partial / total < 1e-12 THEN 0.0
    ELSE log2(total) - partial / total
END

-- The ways to read a field's value, which is text. Each gives NULL for a value that is not of its kind.

-- `007` is no number, and nor is a run of digits that a number would round.
CREATE TEMPORARY MACRO as_integer(value) AS CASE
    WHEN regexp_full_match(value, '-?(0|[1-9]\d*)') THEN try_cast(value AS BIGINT)
END;

CREATE TEMPORARY MACRO as_real(value) AS CASE
    WHEN regexp_full_match(value, '-?((0|[1-9]\d{0,14})|(0|[1-9]\d*)?\.\d+)([eE][-+]?\d{1,2})?|-?\d(\.\d+)?[eE][-+]\d{3}')
        THEN try_cast(value AS DOUBLE)
END;

CREATE TEMPORARY MACRO as_boolean(value) AS CASE lower(value) WHEN 'true' THEN true WHEN 'false' THEN false END;

-- A time is kept as it was written, as --group-by takes it, so its zone goes.
CREATE TEMPORARY MACRO without_zone(value) AS regexp_replace(
    value, '(:\d\d(?:\.\d+)?(?: ?[AaPp][Mm])?) ?(?:Z|UTC|[A-Z]{1,4}T|[-+]\d\d(?::?\d\d)?)(?: \(\w+\))?$', '\1'
);

-- The date ends where a time begins.
CREATE TEMPORARY MACRO date_part_of(value) AS regexp_replace(without_zone(value), '(,? |T)\d\d?:\d\d.*', '');

CREATE TEMPORARY MACRO time_part_of(value) AS try_strptime(
    coalesce(nullif(regexp_extract(without_zone(value), '(?: |T)(\d\d?:\d\d.*)', 1), ''), '0:00'),
    ['%H:%M:%S', '%H:%M', '%H:%M:%S.%n', '%I:%M %p', '%I:%M:%S %p']
)::TIMESTAMP::TIME;

CREATE TEMPORARY MACRO as_year_first(value) AS CASE
    WHEN regexp_matches(value, '^\d{4}[-/.]\d')
        THEN try_strptime(date_part_of(value), ['%Y-%m-%d', '%Y/%m/%d', '%Y.%m.%d'])::DATE + time_part_of(value)
END;

CREATE TEMPORARY MACRO as_day_first(value) AS CASE
    WHEN regexp_matches(value, '^\d\d?[-/.]\d\d?[-/.]\d{4}')
        THEN try_strptime(date_part_of(value), ['%d/%m/%Y', '%d.%m.%Y', '%d-%m-%Y'])::DATE + time_part_of(value)
END;

CREATE TEMPORARY MACRO as_month_first(value) AS CASE
    WHEN regexp_matches(value, '^\d\d?[-/.]\d\d?[-/.]\d{4}')
        THEN try_strptime(date_part_of(value), ['%m/%d/%Y', '%m.%d.%Y', '%m-%d-%Y'])::DATE + time_part_of(value)
END;

CREATE TEMPORARY MACRO as_named_month(value) AS CASE
    WHEN regexp_matches(value, '[ -][12]\d{3}\b')
        THEN try_strptime(
            date_part_of(value),
            [
                '%d %b %Y', '%d %B %Y', '%d-%b-%Y', '%b %d, %Y', '%B %d, %Y', '%b %d %Y', '%B %d %Y',
                '%a, %d %b %Y', '%A, %d %B %Y', '%A, %B %d, %Y'
            ]
        )::DATE + time_part_of(value)
END;

-- Dates that can be read in only one way may stand among those of either order.
CREATE TEMPORARY MACRO as_plain_date(value) AS coalesce(as_year_first(value), as_named_month(value));

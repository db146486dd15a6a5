-- The ways to read a field's value, which is text. Each gives NULL for a value that is not of its kind.

-- Few values need it, and `trim` is slow.
CREATE OR REPLACE TEMPORARY MACRO trimmed(value) AS CASE
    WHEN value >= '!' AND value < '~' AND NOT suffix(value, ' ') AND NOT suffix(value, chr(160)) THEN value
    ELSE nullif(trim(value), '')
END;

-- What programs and people write for a missing value, and the errors of a spreadsheet.
CREATE OR REPLACE TEMPORARY MACRO is_missing(value) AS value IS NULL OR lower(value) IN (
    '', '-', '--', '–', '—', '.', '?', '\n', 'na', 'n/a', 'n.a.', '<na>', 'nan', '-nan', 'nat', 'nil', 'none', '(none)',
    'null', '(null)', 'undefined', '0000-00-00', '0000-00-00 00:00:00',
    '#n/a', '#na', '#div/0!', '#value!', '#ref!', '#name?', '#num!', '#null!', '#spill!', '#calc!', '#error!'
);

CREATE OR REPLACE TEMPORARY MACRO as_boolean(value) AS CASE lower(value) WHEN 'true' THEN true WHEN 'false' THEN false END;

-- Full-width digits as plain ones, and a minus in front for accountants' `(5)` and `5-`.
CREATE OR REPLACE TEMPORARY MACRO plain_digits(value) AS regexp_replace(
    translate(value, '０１２３４５６７８９．，－−', '0123456789.,--'), '^\((\d.*)\)$|^(\d.*)-$', '-\1\2'
);

-- A number without its grouping, and with a decimal point. Thousands may be grouped by the other mark, a space or an
-- apostrophe, or as in India. `007` is a code, and so is a run of digits that a DOUBLE would round.
CREATE OR REPLACE TEMPORARY MACRO with_decimal_point(value) AS CASE
    WHEN regexp_full_match(
        value, '-?(((0|[1-9]\d{0,14})(\.\d+)?|\.\d+)([eE]([-+]?\d\d?|[-+][0-2]\d\d))?|[Ii]nf(inity)?)'
    ) THEN value
    WHEN regexp_full_match(
        plain_digits(value), '[-+]?(0|[1-9]\d{0,14}|[1-9]\d{0,2}([,''’\pZ]\d{3}){1,4}|[1-9]\d?(,\d\d){1,5},\d{3})(\.\d+)?'
    ) THEN regexp_replace(plain_digits(value), '[,''’\pZ]', '', 'g')
END;

CREATE OR REPLACE TEMPORARY MACRO with_decimal_comma(value) AS CASE
    WHEN regexp_full_match(
        plain_digits(value), '[-+]?(0|[1-9]\d{0,14}|[1-9]\d{0,2}([.''’\pZ]\d{3}){1,4})(,\d+)?([eE][-+]\d\d?)?'
    ) THEN replace(regexp_replace(plain_digits(value), '[.''’\pZ]', '', 'g'), ',', '.')
END;

CREATE OR REPLACE TEMPORARY MACRO zone_pattern() AS '(?:GMT|UTC)?[-+]\d\d?(?::?\d\d)?|Z|UTC?|[A-Z]{2,4}T\b';

-- A number, or the three letters that start a month's English name, and what may follow either.
CREATE OR REPLACE TEMPORARY MACRO date_word_pattern() AS
    '(\d{1,4}|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:st|nd|rd|th|r?uary|ch|il|e|y|ust|t|t?ember|ober)?';

-- A date taken apart, so that a few formats serve for all its punctuation. C and Twitter put the year last.
CREATE OR REPLACE TEMPORARY MACRO date_parts(value) AS regexp_extract(
    value,
    '(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+)?'
    || date_word_pattern() || '(?: of)?[-/., 年]+' || date_word_pattern() || '(?:[-/., 月]+(\d{1,4})[.日]?)??'
    || '(?:(?:[T_:]|,? +(?:at |- )?)(\d\d?):(\d\d(?::\d\d(?:[.,]\d+)?)?)\pZ?(?:([ap])\.?m\.?)?'
    || ' ?(?:' || zone_pattern() || ')?(?: [A-Z]{3,5}| ?[(\[][^)\]]*[)\]])?(?: (\d{4}))?)?$',
    ['first', 'second', 'third', 'hour', 'minutes', 'half', 'year']
);

CREATE OR REPLACE TEMPORARY MACRO time_of(parts) AS CASE
    WHEN parts.hour = '' THEN TIME '0:00'
    WHEN parts.half = '' THEN try_cast(parts.hour || ':' || replace(parts.minutes, ',', '.') AS TIME)
    WHEN parts.hour::INTEGER <= 12 THEN try_cast(
        (parts.hour::INTEGER % 12 + if(lower(parts.half) = 'p', 12, 0)) || ':' || replace(parts.minutes, ',', '.') AS TIME
    )
END;

-- %Y would also take `24`, as the year 24.
CREATE OR REPLACE TEMPORARY MACRO in_full_years(moment) AS list_filter([moment], lambda at_: at_ >= '1000-01-01')[1];

-- The date and time as they were written. `formats` read the three words of the date. `1.2.10` is a version.
CREATE OR REPLACE TEMPORARY MACRO as_timestamp(value, formats) AS CASE
    WHEN regexp_full_match(value, '\d{4}-\d\d-\d\d([T ]\d\d:[\d:.]+(Z|[-+][\d:]+)?)?') THEN try_cast(value AS TIMESTAMP)
    WHEN value[9] = 'T' AND try_cast(value[1:8] AS INTEGER) > 0
        THEN try_strptime(value, ['%Y%m%dT%H%M%S', '%Y%m%dT%H%M%SZ'])
    WHEN NOT regexp_full_match(value, '\d+\.\d+\.\d\d?') OR value[5] = '.' THEN in_full_years(
        list_transform(
            [date_parts(value)],
            lambda parts: try_strptime(concat(parts.first, ' ', parts.second, ' ', parts.third, parts.year), formats)::DATE
            + time_of(parts)
        )[1]
    )
END;

-- The first day of a year or a month, and a day that is a bare number or starts a name, as in `2024-03-01.txt`.
CREATE OR REPLACE TEMPORARY MACRO as_year(value) AS CASE
    WHEN regexp_full_match(value, '\d{4}') THEN try_strptime(value, '%Y')
END;

CREATE OR REPLACE TEMPORARY MACRO as_month(value) AS in_full_years(
    try_strptime(value, ['%Y-%m', '%Y/%m', '%Y.%m', '%m/%Y', '%b %Y', '%B %Y', '%b-%Y', '%Y %b', '%Y %B'])
);

CREATE OR REPLACE TEMPORARY MACRO as_leading_day(value) AS try_strptime(
    regexp_extract(value, '^(\d{4}[-/.]\d\d?[-/.]\d\d?|(?:1[5-9]|20)\d{6})(?:[T _.Z+-]|$)', 1),
    ['%Y-%m-%d', '%Y/%m/%d', '%Y.%m.%d', '%Y%m%d']
);

CREATE OR REPLACE TEMPORARY MACRO from_ticks(value, microseconds, start) AS list_filter(
    [try(start + to_microseconds((value::DOUBLE * microseconds)::BIGINT))],
    lambda at_: at_ BETWEEN '0001-01-01' AND '9999-12-31'
)[1];

CREATE OR REPLACE TEMPORARY MACRO zone_of(value) AS nullif(
    regexp_extract(value, '\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\pZ?[AaPp]\.?[Mm]\.?)? ?(' || zone_pattern() || ')', 1), ''
);

-- Minutes ahead of UTC. The names are those of RFC 5322, and of Europe.
CREATE OR REPLACE TEMPORARY MACRO offset_of(zone) AS CASE
    WHEN regexp_matches(zone, '\d') THEN if(contains(zone, '-'), -1, 1) * (
        60 * regexp_extract(zone, '[-+](\d\d??):?(\d\d)?$', 1)::INTEGER
        + ('0' || regexp_extract(zone, '[-+](\d\d??):?(\d\d)?$', 2))::INTEGER
    )
    ELSE 60 * MAP {
        'Z': 0, 'UT': 0, 'UTC': 0, 'GMT': 0, 'WET': 0, 'WEST': 1, 'BST': 1, 'CET': 1, 'CEST': 2, 'EET': 2, 'EEST': 3,
        'EDT': -4, 'EST': -5, 'CDT': -5, 'CST': -6, 'MDT': -6, 'MST': -7, 'PDT': -7, 'PST': -8
    }[zone]
END;

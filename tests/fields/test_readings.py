"""The type of a column, from all its values."""

import random
from datetime import date, datetime

import duckdb
import pyarrow as pa
import pytest

from termchurn.sql.values import Column, Unsettled, define_readings

DATABASE = duckdb.connect()
define_readings(DATABASE)
MARCH_1 = date(2024, 3, 1)


def read(texts, reading=Column.typed):
    DATABASE.register("texts", pa.table({"value": pa.array(texts, pa.string())}))
    found = reading(Column(DATABASE, "due", "FROM texts")) or str
    return [value for (value,) in DATABASE.sql(f"SELECT {found('value')} FROM texts").fetchall()]


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["9", "NA", "10", None, "-3"], [9, None, 10, None, -3]),
        (["#DIV/0!", "1.5", "n/a", "NaN", "-", "2e-3", ".5"], [None, 1.5, None, None, None, 0.002, 0.5]),
        (["TRUE", "null", "false"], [True, None, False]),
        (["NA", "EU", "None"], ["NA", "EU", "None"]),
        (["NA", "NA"], ["NA", "NA"]),
        (["1,200.5", "3.75"], [1200.5, 3.75]),
        (["1200,5", "3,75"], [1200.5, 3.75]),
        (["1 200,5", "1\u202f300", "−2"], [1200.5, 1300.0, -2.0]),
        (["1.200,5", "1.300"], [1200.5, 1300.0]),
        (["1,200", "1,200,000", "1200"], [1200, 1_200_000, 1200]),
        (["1'200.50", "12,34,567.25"], [1200.5, 1_234_567.25]),
        (["0.125", "1.250"], [0.125, 1.25]),
        (["+3", "-2"], [3, -2]),
        (["(1,200.50)", "3.75-", "１２．５", "2"], [-1200.5, -3.75, 12.5, 2.0]),
        (["1", "-inf"], [1.0, float("-inf")]),
        (["9007199254740993", "1"], [9007199254740993, 1]),
        (["15/03/2024", "01/03/2024", "2024-03-01", "NaT"], [date(2024, 3, 15), MARCH_1, MARCH_1, None]),
        (["15.03.2024", "1. 3. 2024"], [date(2024, 3, 15), MARCH_1]),
        (["3/15/24 1:05 PM", "3/1/24 12:00 AM"], [datetime(2024, 3, 15, 13, 5), datetime(2024, 3, 1)]),
        (["02/Apr/24 9:30 AM", "28/Dec/23 12:00 PM"], [datetime(2024, 4, 2, 9, 30), datetime(2023, 12, 28, 12)]),
        (
            ["2024-03-01T23:30:00-08:00", "2024-03-01 01:00-0800"],
            [datetime(2024, 3, 1, 23, 30), datetime(2024, 3, 1, 1)],
        ),
        (
            [
                "2024-03-01T23:30:00-08:00",
                "2024-03-02T01:00:00+01:00",
                "1 Mar 2024 10:00 EST",
                "2024/3/1 9:00 GMT+5:30",
            ],
            [datetime(2024, 3, 2, 7, 30), datetime(2024, 3, 2), datetime(2024, 3, 1, 15), datetime(2024, 3, 1, 3, 30)],
        ),
    ],
)
def test_a_column_has_the_type_that_suits_all_its_values(texts, values):
    assert list(map(repr, read(texts))) == list(map(repr, values))


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-01 13:05",
        "2024-03-01T13:05:00.000Z",
        "2024-03-01 13:05:00 +0100",
        "2024-03-01 13:05:00 UTC",
        "2024-03-01 13:05:00,000",
        "2024-03-01T13:05:00+01:00[Europe/Paris]",
        "20240301T130500Z",
        "2024/3/1 1:05:00 PM GMT+1",
        "2024.03.01 13:05",
        "2024年3月1日 13:05",
        "01/Mar/24 1:05 PM",
        "1-MAR-2024 13:05:00.00",
        "01/Mar/2024:13:05:00 +0000",
        "March 1st, 2024 at 1:05\u202fp.m.",
        "Friday, March 1, 2024 1:05pm",
        "1st of March 2024, 13:05",
        "Fri, 01 Mar 2024 13:05:00 -0500 (EST)",
        "Fri Mar  1 13:05:00 2024",
        "Fri Mar 01 13:05:00 +0000 2024",
        "Fri Mar 01 2024 13:05:00 GMT+0100 (Central European Standard Time)",
    ],
)
def test_dates_as_programs_and_people_write_them(text):
    assert read([text]) == [datetime(2024, 3, 1, 13, 5)]


@pytest.mark.parametrize(
    ("texts", "value", "flag"),
    [
        (["01/03/2024", "02/03/2024"], "01/03/2024", "--date-format due="),
        (["15/03/24", "16/03/24"], "15/03/24", "--date-format due="),
        (["15/03/2024", "03/15/2024"], "03/15/2024", "--date-format due="),
        (["2024-03-01", "2024-03-02", "soon"], "soon", "--date-format due="),
        (["2024-02-30"], "2024-02-30", "--date-format due="),
        (["1 Mar 2024 13:00 PM"], "13:00 PM", "--date-format due="),
        (["1.2.10", "1.13.10"], "1.2.10", "--date-format due="),
        (["1 März 2024"], "1 März 2024", "--date-format due="),
        (["1 Mar 2024 10:00 IST", "1 Mar 2024 10:00 EST"], "IST", "--date-format"),
        (["1,200", "950"], "1,200", "--decimal-mark due="),
        (["1.200", "950"], "1.200", "--decimal-mark due="),
        (["1,5", "2.5"], "1,5", "--decimal-mark due="),
        (["4.1", "4.10", "4.9"], "4.10", "--decimal-mark due="),
        (["1e3", "1000"], "1e3", "--decimal-mark due="),
        (["02134", "10001"], "02134", "--decimal-mark due="),
        (["+4915112345678"], "+4915112345678", "--decimal-mark due="),
        (["12345678901234567890"], "12345678901234567890", "--decimal-mark due="),
        (["(1)", "(2)"], "(1)", "--decimal-mark due="),
        (["5 kg", "10 kg"], "5 kg", "--decimal-mark due="),
        (["$5", "$10"], "$5", "--decimal-mark due="),
    ],
)
def test_an_unsettled_column_names_itself_a_value_and_the_flag(texts, value, flag):
    with pytest.raises(Unsettled) as caught:
        read(texts)
    assert all(part in str(caught.value) for part in ("'due'", value, flag))


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("01/03/2024", "%d/%m/%Y"),
        ("3/1/24", "%m/%d/%y"),
        ("01.03.2024 00:00 +0100", "%d.%m.%Y %H:%M %z"),
        ("45352", "excel"),
        ("1709251200", "unix"),
        ("1709251200000.0", "unix-ms"),
    ],
)
def test_a_stated_format(text, format):
    assert read([text, "2024-03-01", "NA"], lambda column: column.dates(format)) == [MARCH_1, MARCH_1, None]
    with pytest.raises(Unsettled, match="'1e30' does not fit"):
        read([text, "1e30"], lambda column: column.dates(format))


@pytest.mark.parametrize(
    ("text", "finest"), [("2024", "year"), ("March 2024", "month"), ("2024-03", "month"), ("20240301", "day")]
)
def test_no_part_of_a_date_is_made_up(text, finest):
    assert read([text], lambda column: column.dates(unit=finest))[0].year == 2024
    with pytest.raises(Unsettled, match=text):
        read([text], lambda column: column.dates(unit={"year": "month", "month": "day"}.get(finest)))


def test_typing_never_makes_two_numbers_one():
    draw, typed = random.Random(1), 0
    for _ in range(60):
        texts = list(
            {
                draw.choice(["", "-", "0", "+"]) * (draw.random() < 0.2)
                + draw.choice("01")
                + draw.choice(["", ".0", ".1", ".10", "e0", ".10000000000000001"])
                for _ in range(3)
            }
        )
        try:
            assert len(set(read(texts))) == len(texts)
            typed += 1
        except Unsettled:
            pass
    assert 10 < typed < 50

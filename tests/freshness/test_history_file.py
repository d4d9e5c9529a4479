from datetime import UTC, datetime

import pytest

from idol.errors import ConfigError, IdolError
from idol.freshness.history_file import read_histories

CLEAN = "resource-id\ttime\nbé\t2024-01-31T12:30:00Z\na\t2024-03-02T00:00:00Z\na\t2024-01-31T12:30:00Z\n"
NOON = datetime(2024, 1, 31, 12, 30, tzinfo=UTC)


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "history.tsv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_histories(path, **options)

    return read


@pytest.mark.parametrize(
    "saved",
    [
        *(CLEAN.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\n\n", "\t\t\n")),
        *(CLEAN.replace("\t", mark) for mark in (",", ";", "|", " , ", "   ")),
        '"' + CLEAN.replace("\t", '","').replace("\n", '"\n"')[:-1],
        "Changes, 2024\n\n" + CLEAN.replace("resource-id\ttime", "Resource ID\tTIME") + "# the end",
        "```tsv\n" + CLEAN.replace("a\t", "a\xa0\0\t", 1) + "```",
        "sep=;\n" + CLEAN.replace("\t", ";"),
        CLEAN + "\ufeff" + CLEAN,
        "".join(f"{time}\tnote\t{name}\n" for name, time in map(str.split, CLEAN.splitlines())),
    ],
)
def test_files_as_people_save_them(read, saved):
    assert read(saved) == {"a": [NOON, datetime(2024, 3, 2, tzinfo=UTC)], "bé": [NOON]}


@pytest.mark.parametrize(
    "time",
    [
        *("2024-01-31 12:30", "2024-01-31T13:30:00+01:00", "20240131T123000Z", "2024/1/31 12:30"),
        *("31/01/2024 12:30", "1/31/24 12:30 PM", "31.01.2024 12:30:00", "31 January 2024 12:30"),
        *("Wed, 31 Jan 2024 12:30:00 GMT", "Wed Jan 31 07:30:00 2024 -0500", "Jan 31, 2024 7:30 am EST"),
        *("31 Jan 2024 13:30 GMT+0100", "1706704200", "1706704200000"),
    ],
)
def test_spellings_of_a_time(read, time):
    assert read(f"resource-id\ttime\na\t{time}") == {"a": [NOON]}


def test_the_order_of_day_and_month_comes_from_the_column_or_the_user(read):
    start = "resource-id,time\na,01/02/2024\n"
    assert read(start + "b,13/02/2024")["a"][0].month == 2
    assert read(start + "b,02/13/2024")["a"][0].month == 1
    assert read(start, order="month-first")["a"][0].month == 1
    with pytest.raises(IdolError, match=r"line 2: the time '01/02/2024' .* --dates day-first"):
        read(start)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a,yesterday", "line 5: the time 'yesterday' is not a date"),
        ("a,March 2024", "is not a date"),
        ("a,2024-13-01", "is not a date"),
        ("a,2024-02-30", "is not a date"),
        ("a,45322.52", "format the column as dates"),
        ("a,24-01-02", "year first or last"),
        ("a,31 Jan 2024 12:30 IST", "unknown zone 'IST'"),
        ("a,", "line 5 has no time"),
        (",2024-01-31", "line 5 has no resource-id"),
        ("a,Jan 31, 2024", "line 5 has more cells"),
    ],
)
def test_a_bad_row_is_named(read, row, message):
    with pytest.raises(IdolError, match=message):
        read(CLEAN.replace("\t", ",") + row)


def test_a_wrong_file_is_named(read, tmp_path):
    for content, message in (
        ("", "it is empty"),
        ("id,when\n", "begins with 'id,when'"),
        (b"PK\3\4", "workbook"),
    ):
        with pytest.raises(IdolError, match=message):
            read(content)
    with pytest.raises(ConfigError, match="No such file"):
        read_histories(tmp_path / "missing.tsv")

import pytest

from nncore.errors import DataError
from tests.support.tables import by_day, read_text


def days_read(folder, cells, **options):
    text = "date;a\n" + "".join(f"{cell};{number}\n" for number, cell in enumerate(cells))
    return list(by_day(read_text(folder, text, **options).table)["a"])


@pytest.mark.parametrize(
    "cell",
    [
        *("2024/1/31", "2024.01.31", "20240131", "31.01.2024", "1/31/2024", "1/31/24", "31 Jan 2024"),
        *("31-JAN-24", "31jan2024", "January 31st, 2024", "Wed, 31 Jan 2024", "2024-Jan-31"),
        *("2024年1月31日", "45322", "1706659200", "1706659200000", "1/31/2024 11:59 PM"),
        *("31. Januar 2024", "Wed Jan 31 00:00:00 2024"),
        *("2024-01-31 00:00:00+11:00", "2024-01-31T23:30:00-08:00", "2024-01-31T00:00:00.000Z"),
    ],
)
def test_spellings_and_local_dates(tmp_path, cell):
    assert days_read(tmp_path, [cell]) == ["2024-01-31"]


def test_day_or_month_first_is_asked_and_then_settled(tmp_path):
    cells = ["01/01/2024", "01/02/2024", "01/03/2024"]
    with pytest.raises(DataError, match=r"'01/02/2024' in line 3.*--date-order dmy.*date_order = \"dmy\""):
        days_read(tmp_path, cells)
    assert days_read(tmp_path, cells, date_order="dmy") == ["2024-01-01", "2024-02-01", "2024-03-01"]
    assert days_read(tmp_path, cells, date_order="mdy") == ["2024-01-01", "2024-01-02", "2024-01-03"]


def test_two_digit_years_stand_on_either_side(tmp_path):
    expected = [f"2024-01-{day}" for day in range(10, 20)]
    assert days_read(tmp_path, [f"24/01/{day}" for day in range(10, 20)]) == expected
    assert days_read(tmp_path, [f"{day}/01/24" for day in range(10, 20)]) == expected
    assert days_read(tmp_path, ["1/30/62", "1/31/62"]) == ["1962-01-30", "1962-01-31"]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["13/01/2024", "01/14/2024"], "disagree.*line 2.*line 3"),
        (["2024-02-28", "2024-02-30", "2024-03-01"], "'2024-02-30' in line 3 is not a date"),
        (["2024-02-28", "0224-02-29", "2024-03-01"], "'0224-02-29' in line 3 is not a date"),
        (["20240227", "20240", "20240301"], "'20240' in line 3 is not a date"),
        (["2024-10-01", "2024-11-01", "2024-12-01", "13/01/2024", "14/01/2024", "15/01/2024"], "swapped"),
    ],
)
def test_wrong_dates_are_named(tmp_path, cells, message):
    with pytest.raises(DataError, match=message):
        days_read(tmp_path, cells)


def test_year_month_and_day_in_three_columns(tmp_path):
    table = read_text(tmp_path, "Year,Month,Day,a\n2024,1,2,5\n2024,1,3,6\n").table
    assert by_day(table) == {"a": {"2024-01-02": 5, "2024-01-03": 6}}


@pytest.mark.parametrize("header", ["ordered,a,shipped,b", "Date,a,Date,b"])
def test_two_columns_of_dates_are_asked_about(tmp_path, header):
    text = f"{header}\n2024-01-02,1,2024-01-05,3\n2024-01-03,2,2024-01-06,4\n"
    with pytest.raises(DataError, match=r"Several columns hold dates.*--date-column"):
        read_text(tmp_path, text)
    table = read_text(tmp_path, text, date_column=header.split(",")[0], series="a").table
    assert by_day(table) == {"a": {"2024-01-02": 1, "2024-01-03": 2}}

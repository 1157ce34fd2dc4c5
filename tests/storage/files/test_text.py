import csv
import io
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nncore.errors import DataError, SettingsError
from storage.files import ReadOptions, read_series
from tests.support.tables import by_day, read_text, values_of

CLEAN = "date,a,b\n2024-01-30,1.5,10\n2024-01-31,2.25,20\n"
EXPECTED = {"a": {"2024-01-30": 1.5, "2024-01-31": 2.25}, "b": {"2024-01-30": 10, "2024-01-31": 20}}
SAVED = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": "Report\r\r" + CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": CLEAN.replace(",", "   "),
    "european": CLEAN.replace(",", ";").replace(".", ","),
    "spaced and quoted": 'date, a, b\n2024-01-30, "1,5", 10\n2024-01-31, "2,25", 20\n',
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator in the data only": "date,a,b\n2024-01-30,1.5,10,\n2024-01-31,2.25,20,\n",
    "titles": 'sep=,\n"Sales,\nby day"\nExported,2024-02-01\nRows,2\n\n' + CLEAN,
    "dated title": "2024-02-01,2\n\n" + CLEAN,
    "units": CLEAN.replace("b\n", "b\n,EUR,pieces\n"),
    "group row": ",Shops,\n" + CLEAN,
    "blank rows": CLEAN.replace("10\n", "10\n\n  \n,,\n") + ",,\n\n",
    "total and source": CLEAN + "Total,3.75,30\nSource: our tills 2024\n",
    "unlabelled total": CLEAN + ",3.75,30\n",
    "two files pasted": CLEAN + CLEAN,
    "newest first, dates last": "a,b,date\n2.25,20,2024-01-31\n1.5,10,2024-01-30",
    "pandas row numbers": ",date,a,b\n0,2024-01-30,1.5,10\n1,2024-01-31,2.25,20\n",
    "pandas unnamed index": CLEAN.removeprefix("date"),
    "pandas pivot": ",value,value\nseries,a,b\ndate,,\n" + CLEAN.partition("\n")[2],
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_every_way_of_saving_gives_the_same_table(tmp_path, text):
    reading = read_text(tmp_path, text)
    assert (by_day(reading.table), reading.problems) == (EXPECTED, {})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "table.csv: It is empty"),
        ("date,a\n", "no rows of data"),
        ("date\n2024-01-30\n2024-01-31\n", "no column of values"),
        ("a,b\n1,2\n3,4\n", "Found no dates.*--date-column"),
        ("shop,2024-01-30,2024-01-31\nA,1,2\nB,3,4\n", "no dates running down"),
        ("date,a\n2024-01-30,1,234\n2024-01-31,1,250\n", "Line 2 has more cells"),
        ("date,a\n" + "2024-01-30,1\n" * 300 + "2024-01-31,1,250\n", "Line 302 has more cells"),
        ("Title\ndate,a\n" + "2024-01-30,1\n" * 300 + "2024-01-31,1,250,000\n", "Line 303 has more cells"),
        ('date,a,note\n2024-01-29,1,\n2024-01-30,2,"5 inch\n2024-01-31,3,\n', "line 3 is never closed"),
        ("date,a,b\n2024-01-30,100,200\n2024-01-31,10", "cut off"),
        ("date,a\nJanuary,1\n2024-01-30,2\n2024-01-31,3\n", "'January' in line 2 is not a date"),
        ("2024-01-2x,1\n2024-01-30,2\n2024-01-31,3\n", "'2024-01-2x' in line 1 is not a date"),
        ("date,a\n2024-01-29,1\n\n,2\n2024-01-31,3\n", "Line 4 has a value but no date"),
    ],
    ids=lambda value: value[:30],
)
def test_a_broken_file_gets_its_cause_named(tmp_path, text, message):
    with pytest.raises(DataError, match=message):
        read_text(tmp_path, text)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_has_to_be_named(tmp_path, encoding):
    path = tmp_path / "old.csv"
    path.write_text("date,Café\n2024-01-30,1\n", encoding=encoding)
    with pytest.raises(DataError, match=r"not UTF-8.*--encoding"):
        read_series(path)
    assert values_of(read_series(path, ReadOptions(encoding=encoding)).table) == {"Café": [1]}


@pytest.mark.parametrize("option", [{"encoding": "klingon"}, {"decimal": ";"}, {"date_order": "dym"}])
def test_illegal_options_are_refused(option):
    with pytest.raises(SettingsError, match=next(iter(option))):
        ReadOptions(**option)


def test_what_lies_beyond_the_first_lines_is_not_guessed_from_them(tmp_path):
    days = [date(2020, 1, 1) + timedelta(n) for n in range(300)]
    rows = [f"{day};12;5\n" for day in days] + [f"{day};007;1.000\n" for day in days]
    text = "date;shop;sales\n" + "".join(rows)
    with pytest.raises(DataError, match=r"'1.000' \(line 302.*--decimal"):
        read_text(tmp_path, text)
    assert values_of(read_text(tmp_path, text, decimal=",").table) == {"12": [5] * 300, "007": [1000] * 300}


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    names=st.lists(
        st.sampled_from(["007", "NA", "1e5", "a, b", "Ω;1", 'say "x"', "^DJI"]), min_size=2, unique=True
    ),
    cents=st.lists(st.none() | st.integers(-(10**9), 10**9), min_size=10, max_size=40),
    separator=st.sampled_from(",;\t"),
    marks=st.sampled_from([("", "."), (",", "."), (".", ","), ("\xa0", ","), ("'", ".")]),
    layout=st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d-%b-%y", "%B %d, %Y", "%Y%m%d"]),
    missing=st.sampled_from(["", "N/A", "."]),
    flags=st.tuples(*[st.booleans()] * 4),
)
def test_any_mix_of_habits_reads_back(
    tmp_path_factory, names, cents, separator, marks, layout, missing, flags
):
    long, newest_first, titled, quote_all = flags
    days = [date(2019, 12, 25) + timedelta(n) for n in range(len(cents) + 1)][:: -1 if newest_first else 1]
    cells = {
        name: {day: c if c is None else (c + n) / 100 for day, c in zip(days, [*cents, 1], strict=True)}
        for n, name in enumerate(names)
    }

    def written(value):
        return missing if value is None else f"{value:,.2f}".translate({44: marks[0], 46: marks[1]})

    if long:
        rows = [["Date", "Symbol", "Sales"]]
        rows += [[day.strftime(layout), name, written(cells[name][day])] for day in days for name in names]
    else:
        rows = [["Date", *names]]
        rows += [[day.strftime(layout), *(written(cells[name][day]) for name in names)] for day in days]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    writer.writerows([["Daily report"], []] * titled + rows)
    table = read_text(tmp_path_factory.getbasetemp(), text.getvalue()).table
    assert by_day(table) == {
        name: {str(day): value for day, value in days.items() if value is not None}
        for name, days in cells.items()
    }
    assert list(table["series"].cat.categories) == names
    assert table.sort_values(["series", "date"]).index.is_monotonic_increasing

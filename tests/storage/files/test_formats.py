import zipfile
from datetime import date

import openpyxl
import pandas as pd
import pytest

from nncore.errors import DataError
from storage.files import ReadOptions, limits, read_series
from tests.support.tables import by_day, values_of

ROWS = [["Date", "a", 7], [date(2024, 1, 30), 1.5, 10], ["31.01.2024", "2,25", 20]]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def archive(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, text in members.items():
            packed.writestr(name, text)
    return path


def folder_of(folder, members):
    for name, text in members.items():
        (folder / name).write_text(text)
    return folder


def days(header, first, *values):
    return header + "\n" + "".join(f"2024-01-{day:02},{value}\n" for day, value in enumerate(values, first))


def test_the_sheet_with_the_data_is_found(tmp_path):
    notes = [["Series", "Count", "Updated"], ["a", 1, date(2024, 2, 1)]]
    path = workbook(
        tmp_path / "book.XLSX", Notes=notes, Data=[["Report"], [], *([None, *row] for row in ROWS)]
    )
    assert values_of(read_series(path).table) == {"a": [1.5, 2.25], "7": [10, 20]}


def test_several_sheets_with_data_are_asked_about(tmp_path):
    path = workbook(tmp_path / "book.xlsx", North=ROWS, South=[*ROWS, [date(2024, 2, 1), "x", 30]])
    with pytest.raises(DataError, match=r"'North', 'South'.*--sheet North.*sheet = \"North\""):
        read_series(path)
    reading = read_series(path, ReadOptions(sheet="south"))
    assert values_of(reading.table) == {"7": [10, 20, 30]}
    assert "'x' in row 4" in reading.problems["a"]
    with pytest.raises(DataError, match="no sheet 'East'"):
        read_series(path, ReadOptions(sheet="East"))


def test_parquet_keeps_local_dates(tmp_path):
    index = pd.date_range("2024-01-30", periods=2, tz="Australia/Sydney")
    pd.DataFrame({"Close": [1.0, 2.0]}, index).to_parquet(tmp_path / "ALL.AX.parquet")
    assert by_day(read_series(tmp_path / "ALL.AX.parquet").table) == {
        "ALL.AX": {"2024-01-30": 1, "2024-01-31": 2}
    }


def test_a_zipped_file_is_named_after_its_member(tmp_path):
    members = {"in/gold.csv": days("date,value", 1, 5), "__MACOSX/._gold.csv": "\0", "readme.txt": "Hello"}
    assert values_of(read_series(archive(tmp_path / "a.zip", members)).table) == {"gold": [5]}


def test_one_bad_file_of_a_folder_does_not_stop_the_rest(tmp_path):
    files = {
        "A.csv": days("date,Close,Open", 1, "1,8", "1,8"),
        "B.txt": days("date,Close,Open", 1, "2,9", "2,9"),
        "C.csv": "",
    }
    reading = read_series(folder_of(tmp_path, files | {"~$A.xlsx": "lock", "plot.png": ""}))
    assert (values_of(reading.table), reading.problems) == (
        {"A": [1, 1], "B": [2, 2]},
        {"C": "C.csv: It is empty."},
    )
    assert "Left out the files 'plot.png': not tables." in reading.notes
    chosen = read_series(tmp_path, ReadOptions(series=("B",)))
    assert (values_of(chosen.table), chosen.problems) == ({"B": [2, 2]}, {})
    assert values_of(read_series(tmp_path, ReadOptions(series=("Open",))).table) == {"A": [8, 8], "B": [9, 9]}


def test_files_that_continue_a_series_are_joined(tmp_path):
    folder_of(tmp_path, {"new.csv": days("date,sales", 2, 6, 7), "old.csv": days("date,sales", 1, 5, 6)})
    assert values_of(read_series(tmp_path).table) == {"sales": [5, 6, 7]}
    folder_of(tmp_path, {"new.csv": days("date,sales", 2, 9, 7)})
    with pytest.raises(DataError, match=r"9 in new\.csv and 6 in old\.csv"):
        read_series(tmp_path)


def test_files_that_cover_the_same_days_are_separate_series(tmp_path):
    folder_of(tmp_path, {"north.csv": days("date,sales", 1, 1, 2), "south.csv": days("date,sales", 1, 5, 6)})
    assert values_of(read_series(tmp_path).table) == {"north": [1, 2], "south": [5, 6]}


@pytest.mark.parametrize("name", ["a.xlsx", "a.xls", "a.parquet", "a.zip", "a.csv"])
def test_damaged_files_are_named(tmp_path, name):
    (tmp_path / name).write_bytes(b"PK\x03\x04" + bytes(range(256)))
    with pytest.raises(DataError, match=f"^{name}: It"):
        read_series(tmp_path / name)


def test_nothing_to_read(tmp_path):
    with pytest.raises(DataError, match="no file or folder"):
        read_series(tmp_path / "absent.csv")
    with pytest.raises(DataError, match="holds no file"):
        read_series(tmp_path)


@pytest.mark.parametrize(("unit", "limit"), [("bytes", 2000), ("rows", 400), ("cells", 900), ("columns", 1)])
def test_limits_apply_to_what_an_archive_unpacks_to(tmp_path, monkeypatch, unit, limit):
    path = archive(tmp_path / "a.zip", {"a.csv": "date,a\n" + "2024-01-01,1\n" * 500})
    assert path.stat().st_size < 2000
    monkeypatch.setitem(limits.LIMITS, unit, limit)
    with pytest.raises(DataError, match=f"the limit is {limit:,} {unit}"):
        read_series(path)


def test_a_workbook_is_measured_unpacked(tmp_path, monkeypatch):
    path = workbook(tmp_path / "a.xlsx", Data=ROWS)
    monkeypatch.setitem(limits.LIMITS, "bytes of workbook", path.stat().st_size + 1)
    with pytest.raises(DataError, match="bytes of workbook"):
        read_series(path)

import pytest

from nncore.errors import DataError
from tests.support.tables import read_text, values_of


def numbers_read(folder, cells, **options):
    text = "date;a\n" + "".join(f"2024-01-{day:02};{cell}\n" for day, cell in enumerate(cells, 1))
    return values_of(read_text(folder, text, **options).table)["a"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "$12", "-$3.5", "(4.25)", "5.5-", "\u22126"], [1234.5, 12, -3.5, -4.25, -5.5, -6]),
        (["1.234,5 €", "1\xa0234,5", "1.234", "1,5E+03", "7 EUR"], [1234.5, 1234.5, 1234, 1500, 7]),
        (
            ["1'234.5", "1,23,456", "2.5%", "1.5K", "2M", "3 DKK", "$ -"],
            [1234.5, 123456, 2.5, 1500, 2e6, 3, 0],
        ),
        (["1", "", "N/A", ".", "null", "#N/A", " - ", "0"], [1, 0]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["987", "1,012"], [987, 1012]),
        (["987", "1.012"], [987, 1012]),
        (["0.14550000429153442"], [0.14550000429153442]),
    ],
)
def test_numbers_as_people_write_them(tmp_path, cells, expected):
    assert numbers_read(tmp_path, cells) == expected


def test_a_mark_that_could_be_either_is_asked_about(tmp_path):
    cells = ["2", "1.234", "1.250"]
    with pytest.raises(DataError, match=r"'1.234' \(line 3, column 'a'\).*--decimal \..*decimal = \"\.\""):
        numbers_read(tmp_path, cells)
    assert numbers_read(tmp_path, cells, decimal=".") == [2, 1.234, 1.25]
    assert numbers_read(tmp_path, cells, decimal=",") == [2, 1234, 1250]


def test_between_commas_a_point_is_decimal(tmp_path):
    assert values_of(read_text(tmp_path, "date,a\n2024-01-01,1.234\n").table) == {"a": [1.234]}


@pytest.mark.parametrize("stray", ["#DIV/0!", "inf", "about 3", "3,5", "1.2.3", "<5", "1e999", "TRUE"])
def test_a_stray_cell_holds_out_only_its_series(tmp_path, stray):
    text = f"date;a;b\n2024-01-01;1.5;1.5\n2024-01-02;{stray};2.5\n2024-01-03;2.5;3.5\n"
    reading = read_text(tmp_path, text)
    assert values_of(reading.table) == {"b": [1.5, 2.5, 3.5]}
    assert "in line 3, column 'a', is not a number" in reading.problems["a"]
    with pytest.raises(DataError, match="line 3"):
        read_text(tmp_path, text, series="a")
    assert read_text(tmp_path, text, series="b").problems == {}

import pytest

from nncore.errors import DataError
from tests.support.tables import read_text, values_of


def dated(header, *rows, per_day=1):
    return header + "\n" + "".join(f"2024-01-{n // per_day + 1:02},{row}\n" for n, row in enumerate(rows))


QUOTES = dated("Date,Open,High,Low,Close,Adj Close,Volume", "1,4,1,2,1.9,70", "2,5,2,3,2.9,80")
TICKERS = dated("date,Ticker,Open,Close,Volume", "B,1,2,70", "A,3,4,80", "B,5,6,90", "A,7,8,99", per_day=2)
BY_FIELD = dated("Price,Close,Close,Volume,Volume\nTicker,LOW,NA,LOW,NA\nDate,,,,", "1,2,70,80", "3,4,71,81")
BY_TICKER = dated("Ticker,LOW,LOW,NA,NA\nPrice,Open,Close,Open,Close\nDate,,,,", "9,1,9,2", "9,3,9,4")
ACCOUNTS = dated("date,account,opening,ending", "A,1,2", "B,3,", "A,5,6", "B,7,", per_day=2)
CASES = {
    "close": (QUOTES, {}, {"table": [2, 3]}),
    "another field": (QUOTES, {"value_column": "adj close"}, {"table": [1.9, 2.9]}),
    "fields as series": (QUOTES, {"series": ["Close,volume"]}, {"Close": [2, 3], "Volume": [70, 80]}),
    "by the file's name": (QUOTES, {"series": "table"}, {"table": [2, 3]}),
    "price beside a range": (dated("Date,Price,Open,High,Low", "2,1,4,1"), {}, {"table": [2]}),
    "price beside sales": (dated("Date,Price,Volume", "2,1"), {}, {"Price": [2], "Volume": [1]}),
    "tickers": (TICKERS, {}, {"B": [2, 6], "A": [4, 8]}),
    "one ticker of many": (TICKERS, {"series": "A"}, {"A": [4, 8]}),
    "a field of one ticker": (TICKERS, {"series": ["A", "Volume"]}, {"A": [80, 99]}),
    "close beside an indicator": (dated("date,ticker,rsi,close", "A,9,1", "B,9,2"), {}, {"A": [1], "B": [2]}),
    "true and false": (dated("date,promo", "TRUE", "FALSE"), {}, {"promo": [1, 0]}),
    "lone ticker": (dated("date,symbol,value", "007,1", "007,2"), {}, {"007": [1, 2]}),
    "fields over tickers": (BY_FIELD, {}, {"LOW": [1, 3], "NA": [2, 4]}),
    "a field under tickers": (BY_FIELD, {"value_column": "Volume", "series": "LOW"}, {"LOW": [70, 71]}),
    "spaced and trailing": (
        BY_FIELD.replace("\n", ",\n").replace("Date", "\nDate"),
        {},
        {"LOW": [1, 3], "NA": [2, 4]},
    ),
    "tickers over fields": (BY_TICKER, {}, {"LOW": [1, 3], "NA": [2, 4]}),
    "ticker under fields": (dated("Date,Close,Volume\n,X,X", "1,70", "2,80"), {}, {"X": [1, 2]}),
    "merged groups": (
        dated(",N,,S,\ndate,a,b,a,b", "1,2,3,4"),
        {},
        {"N a": [1], "N b": [2], "S a": [3], "S b": [4]},
    ),
    "headerless quotes": (dated("", "00:00,2,4,1,3,70", "00:00,3,5,2,2.5,80"), {}, {"table": [3, 2.5]}),
    "headerless levels": (dated("", "5,9,1,7", "5,9,1,7"), {"series": "column 5"}, {"table": [7, 7]}),
    "nominal": (dated("data,nominal,curs", "1,4.5", "10,46"), {}, {"table": [4.5, 4.6]}),
    "nominal and real": (dated("date,nominal,real", "4,2", "5,3"), {}, {"nominal": [4, 5], "real": [2, 3]}),
    "unknown key": (
        dated("date,who,n", "x,1", "y,2", "x,3", "y,4", per_day=2),
        {},
        {"x": [1, 3], "y": [2, 4]},
    ),
    "no shared day": (dated("date,store,sales", "x,1", "x,2", "y,3"), {}, {"x": [1, 2], "y": [3]}),
    "store as a series": (dated("date,store,online", "1,2", "1,4"), {}, {"store": [1, 1], "online": [2, 4]}),
    "two keys": (
        dated("date,store,item,sales", "1,1,5", "1,2,6", "2,1,7", "2,2,8", per_day=4),
        {},
        {"1/1": [5], "1/2": [6], "2/1": [7], "2/2": [8]},
    ),
    "named key": (
        dated("date,till,n", "1e5,5", "2,6", per_day=2),
        {"series_column": "till"},
        {"1e5": [5], "2": [6]},
    ),
    "comma in a name": (dated('date,"a,b",a,b', "1,2,3"), {"series": "a,b"}, {"a,b": [1]}),
    "target beside inputs": (dated("ds,y,promo", "5,0", "6,1"), {}, {"table": [5, 6]}),
    "shares named like dates": (
        dated("date,DOW,DAY", "51,60.5", "52,61"),
        {},
        {"DOW": [51, 52], "DAY": [60.5, 61]},
    ),
    "flags known ahead": (
        dated("date,holiday,promo", "0,1", "1,0"),
        {},
        {"holiday": [0, 1], "promo": [1, 0]},
    ),
}


@pytest.mark.parametrize(("text", "options", "expected"), CASES.values(), ids=CASES)
def test_layouts(tmp_path, text, options, expected):
    reading = read_text(tmp_path, text, **options)
    assert list(values_of(reading.table).items()) == list(expected.items())
    assert reading.problems == {}


def test_what_is_left_out_is_noted_and_can_be_asked_for(tmp_path):
    text = dated(
        "date,instant,Year,day_of_week,weather,spare,sales_per_day", "1,2024,0,rain,,5", "2,2024,1,sun,,6"
    )
    reading = read_text(tmp_path, text)
    assert values_of(reading.table) == {"sales_per_day": [5, 6]}
    assert {
        "Left out 'instant': row numbers.",
        "Left out 'Year', 'day_of_week': part of the calendar.",
        "Left out 'weather': not numbers.",
        "Left out 'spare': no values.",
    } <= set(reading.notes)
    assert values_of(read_text(tmp_path, text, series="year").table) == {"Year": [2024, 2024]}


def test_a_long_table_with_several_values_asks_which(tmp_path):
    with pytest.raises(DataError, match=r"'opening', 'ending'.*--value-column.*value_column = "):
        read_text(tmp_path, ACCOUNTS)
    reading = read_text(tmp_path, ACCOUNTS, value_column="ending")
    assert (values_of(reading.table), reading.problems) == ({"A": [2, 6]}, {"B": "It has no values."})


@pytest.mark.parametrize("text", [QUOTES, TICKERS, BY_FIELD], ids=["quotes", "long", "two rows"])
def test_unknown_names_are_refused(tmp_path, text):
    with pytest.raises(DataError, match="no series 'Z'"):
        read_text(tmp_path, text, series="Z")
    with pytest.raises(DataError, match="no column 'Z'"):
        read_text(tmp_path, text, value_column="Z")


def test_bad_rows_of_a_long_table_hold_out_only_their_series(tmp_path):
    text = dated("date,series,value", "a,1", "b,2", "c,3", "c,3", ",4", per_day=9)
    reading = read_text(tmp_path, text + "2024-01-01,a,1.5\n2024-13-45,b,2\n")
    assert values_of(reading.table) == {"c": [3]}
    assert "1 in line 2 and 1.5 in line 7" in reading.problems["a"]
    assert "'2024-13-45' in line 8 is not a date" in reading.problems["b"]
    assert "Line 6 has a value but nothing in 'series'" in reading.problems["(no name)"]


@pytest.mark.parametrize("between", [" ", ","], ids=["one column", "two columns"])
@pytest.mark.parametrize(("policy", "expected"), [("first", 1), ("last", 3), ("sum", 4), ("mean", 2)])
def test_several_times_in_a_day(tmp_path, between, policy, expected):
    text = f"date{between}time,a\n2024-01-01{between}17:00,3\n2024-01-01{between}9:00,1\n"
    with pytest.raises(DataError, match=r"several times of day.*--duplicates last.*duplicates = \"last\""):
        read_text(tmp_path, text)
    assert values_of(read_text(tmp_path, text, duplicates=policy).table) == {"a": [expected]}


def test_a_revised_row_is_a_conflict_and_not_a_second_series(tmp_path):
    text = dated("date,status,a", *["first,1"] * 8) + "2024-01-08,revised,2\n"
    with pytest.raises(DataError, match="2024-01-08 has conflicting values"):
        read_text(tmp_path, text)

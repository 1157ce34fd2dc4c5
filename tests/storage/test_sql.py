import logging
import sqlite3
import traceback
from contextlib import closing

import pytest

from nncore.errors import DataError
from storage.files import ReadOptions, limits
from storage.sql import read_query
from tests.support.postgres import postgres  # noqa: F401
from tests.support.tables import by_day, values_of

SETUP = """
CREATE TABLE sales (day date, shop text, amount numeric);
INSERT INTO sales VALUES ('2024-01-31', '007', 2.5), ('2024-01-30', '007', 1), ('2024-01-30', 'NA', NULL),
    ('2024-01-31', 'NA', 4);
"""
ALL = "SELECT * FROM sales"
EXPECTED = {"007": {"2024-01-30": 1, "2024-01-31": 2.5}, "NA": {"2024-01-31": 4}}


@pytest.fixture
def sqlite(tmp_path, monkeypatch):
    path = tmp_path / "my sales #1.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(SETUP)
    monkeypatch.setenv("DB", f"sqlite:///{path}")


@pytest.fixture
def server(postgres, monkeypatch):  # noqa: F811
    name = postgres.create_database()
    postgres.execute(SETUP, name)
    monkeypatch.setenv("DB", postgres.url(name))
    return postgres, name


@pytest.fixture(params=["sqlite", pytest.param("server", marks=pytest.mark.slow)])
def database(request):
    request.getfixturevalue(request.param)


def failure(query=ALL):
    """Everything that a log could show of the error, local variables included."""
    with pytest.raises(DataError) as caught:
        read_query("DB", query)
    error = caught.value
    assert error.__cause__ is error.__context__ is None
    shown = traceback.TracebackException(DataError, error, error.__traceback__.tb_next, capture_locals=True)
    return "".join(shown.format())


def test_a_result_is_read_like_a_file(database):
    query = f"-- shops; all of them\n{ALL} WHERE shop NOT LIKE '%;:x';\n"
    assert by_day(read_query("DB", query).table) == EXPECTED
    assert values_of(read_query("DB", ALL, ReadOptions(series=("NA",))).table) == {"NA": [4]}


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM sales",
        "DROP TABLE sales",
        f"{ALL}; COMMIT; DELETE FROM sales; COMMIT",
        "WITH gone AS (DELETE FROM sales RETURNING *) SELECT * FROM gone",
        "WITH one AS (SELECT 1) DELETE FROM sales",
    ],
)
def test_a_query_changes_nothing(database, query):
    failure(query)
    assert by_day(read_query("DB", ALL).table) == EXPECTED


def test_mistakes_are_explained(database, monkeypatch):
    assert "nowhere" in failure("SELECT * FROM nowhere").splitlines()[-1]
    with pytest.raises(DataError, match="no rows"):
        read_query("DB", f"{ALL} WHERE 1 = 0")
    monkeypatch.setitem(limits.LIMITS, "rows", 3)
    with pytest.raises(DataError, match="limit is 3 rows"):
        read_query("DB", ALL)


def test_a_missing_sqlite_file_is_not_created(tmp_path, monkeypatch):
    monkeypatch.setenv("DB", f"sqlite:///{tmp_path}/secret.db")
    shown = failure()
    assert "unable to open database file" in shown
    assert "secret" not in shown
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("url", ["", "secret", "nothing://me:secret@/x", "postgresql://me:secret@:port/x"])
def test_an_unusable_url_is_not_repeated(monkeypatch, url):
    monkeypatch.setenv("DB", url)
    shown = failure()
    assert "DB" in shown.splitlines()[-1]
    assert "secret" not in shown


@pytest.mark.slow
def test_a_function_that_writes_is_stopped(server):
    running, name = server
    running.execute(
        "CREATE FUNCTION wipe() RETURNS int AS 'DELETE FROM sales RETURNING 1' LANGUAGE sql", name
    )
    assert "read-only transaction" in failure("SELECT current_date, wipe()")
    assert running.execute("SELECT count(*) FROM sales", name) == [(4,)]


@pytest.mark.slow
def test_the_login_reaches_no_log_or_error(server, monkeypatch, caplog):
    running, name = server
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.DEBUG, "sqlalchemy")
    monkeypatch.setenv("DB", running.url(name, driver="postgres"))
    assert by_day(read_query("DB", ALL).table) == EXPECTED
    monkeypatch.setenv("DB", running.url(name).replace("@", "wrong@"))
    shown = failure()
    assert "password authentication failed" in shown
    assert running.password not in shown + caplog.text
    assert "127.0.0.1" not in shown + caplog.text

"""Series from a SQL query that cannot write, on a database whose URL is never shown."""

import logging
import os
import re
import sqlite3
from pathlib import Path

import pandas as pd
import sqlalchemy as sa

from nncore.errors import DataError
from storage.files.limits import check_shape
from storage.files.options import Reading, ReadOptions
from storage.frames import read_frame

_CHUNK_ROWS = 100_000
_CONNECT_SECONDS = 20
_TEXT_OR_COMMENT = re.compile(r"""'[^']*'|"[^"]*"|--[^\r\n]*""")
# Dialects disagree on where text and comments end once one of these appears.
_DIALECT_QUOTING = re.compile(r"[\\$`#\[]|/\*")
_READING = re.compile(r"(?:\s|\(|--[^\r\n]*+|(?>/\*.*?\*/))*+(?:select|with|values|table)\b", re.I | re.S)
# Drivers quote parts of the URL when they cannot connect, so only these phrases are passed on.
_CONNECTION_FAULTS = re.compile(
    "password authentication failed|no password supplied|access denied|connection refused|timeout expired"
    "|could not translate host name|does not exist|no such file|no pg_hba.conf entry|too many clients"
    "|unable to open database file",
    re.IGNORECASE,
)


def read_query(url_env: str, query: str, options: ReadOptions | None = None) -> Reading:
    """Run `query` on the database whose URL is in the environment variable `url_env`."""
    if not re.fullmatch(r"\w+", url_env):
        raise DataError("url_env must be the name of an environment variable that holds the database's URL.")
    if not os.environ.get(url_env):
        raise DataError(f"Set the environment variable {url_env} to the database's URL.")
    outcome = _fetch(url_env, _single_select(query))
    if isinstance(outcome, str):
        # Raised here, the error has neither the driver's error in its chain nor the URL in its frames.
        raise DataError(outcome)
    try:
        return read_frame(outcome, options)
    except DataError as error:
        raise DataError(f"The query's result: {error}") from None


def _single_select(query: str) -> str:
    """A second statement could end the read-only transaction."""
    query = query.rstrip("; \t\r\n")
    code = query if _DIALECT_QUOTING.search(query) else _TEXT_OR_COMMENT.sub(" ", query)
    if not _READING.match(query) or ";" in code.rstrip("; \t\r\n"):
        raise DataError("The query must be a single SELECT statement, with no semicolon inside it.")
    return query


def _fetch(url_env: str, query: str) -> pd.DataFrame | str:
    """The result, or what went wrong in words that are safe to show."""
    try:
        engine = _engine(os.environ[url_env].strip())
    except ImportError as error:
        return f"The database in {url_env} needs the Python package {error.name}, which is not installed."
    except (sa.exc.SQLAlchemyError, ValueError):
        return f"{url_env} does not hold a database URL such as postgresql://user:password@host/name."
    try:
        connection = engine.connect()
    except Exception as error:
        fault = _CONNECTION_FAULTS.search(str(error))
        return f"Cannot connect to the database in {url_env}: {fault[0] if fault else type(error).__name__}."
    try:
        # Closing rolls back.
        with connection:
            return _rows(connection, query)
    except sa.exc.SQLAlchemyError as error:
        return f"The query failed: {_without_url(str(getattr(error, 'orig', error)), engine.url)}"


def _engine(address: str) -> sa.Engine:
    url = sa.make_url(address)
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg2")
    if url.get_backend_name() == "postgresql":
        url = url.set(query={"connect_timeout": str(_CONNECT_SECONDS), **url.query})
    if url.get_backend_name() != "sqlite":
        # At the debug level the pool logs each connection with its address.
        logging.getLogger("sqlalchemy.pool.impl.NullPool.nightcast").setLevel(logging.WARNING)
        return sa.create_engine(url, poolclass=sa.NullPool, pool_logging_name="nightcast")
    file = Path((url.database or "").removeprefix("file:")).absolute().as_uri()
    return sa.create_engine(
        url, poolclass=sa.NullPool, creator=lambda: sqlite3.connect(f"{file}?mode=ro", uri=True)
    )


def _rows(connection: sa.Connection, query: str) -> pd.DataFrame:
    if connection.dialect.name in ("postgresql", "mysql", "mariadb", "oracle"):
        connection.exec_driver_sql("SET TRANSACTION READ ONLY")
    # Without parameters, `%` and `:` in the query are left alone.
    result = connection.execution_options(stream_results=True, no_parameters=True).exec_driver_sql(query)
    names, chunks, count = list(result.keys()), [], 0
    for rows in result.partitions(_CHUNK_ROWS):
        check_shape(count := count + len(rows), len(names))
        chunks.append(pd.DataFrame.from_records(list(map(tuple, rows)), columns=names, coerce_float=True))
    return pd.concat(chunks, ignore_index=True) if chunks else pd.DataFrame(columns=names)


def _without_url(message: str, url: sa.URL) -> str:
    message = message.strip().partition("\n")[0]
    for part in filter(None, (url.password, url.host, url.username, url.database, url.query.get("password"))):
        message = re.sub(rf"(?<!\w){re.escape(str(part))}(?!\w)", "***", message)
    return message

"""Series from a SQL query."""

import os

import pandas as pd

from storage.files.options import Reading, ReadOptions
from storage.frames import to_long


def read_query(url_env: str, query: str, options: ReadOptions | None = None) -> Reading:
    return Reading(to_long(pd.read_sql(query, os.environ[url_env])))

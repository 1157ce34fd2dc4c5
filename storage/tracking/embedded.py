"""The SQLite store in the state home, whose artifact paths MLflow keeps as absolute ones."""

import sqlite3
from contextlib import closing
from pathlib import Path

from storage.new_database import is_created
from storage.tracking.address import artifact_root, database_path, is_embedded

ROOT_TAG = "nightcast.artifact_root"
_PATH_COLUMNS = [
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
]


def follow_move(home: Path) -> None:
    """Point the stored artifact paths at this home, if it was moved or copied since they were written."""
    if not is_embedded() or not is_created(database_path(home)):
        return
    root = artifact_root(home).as_uri()
    with closing(sqlite3.connect(database_path(home), timeout=20)) as database, database:
        query = "SELECT DISTINCT value FROM experiment_tags WHERE key = ? AND value != ?"
        for (old,) in database.execute(query, (ROOT_TAG, root)).fetchall():
            for table, column in _PATH_COLUMNS:
                database.execute(
                    f"UPDATE {table} SET {column} = :root || substr({column}, length(:old) + 1) "
                    f"WHERE substr({column}, 1, length(:old) + 1) = :old || '/'",
                    {"root": root, "old": old},
                )
            database.execute(
                "UPDATE experiment_tags SET value = ? WHERE key = ? AND value = ?", (root, ROOT_TAG, old)
            )

"""Small tables written inline, and readings in a form that is easy to compare."""

from storage.files import ReadOptions, read_series


def read_text(folder, text, name="table.csv", **options):
    path = folder / name
    path.write_bytes(text.encode())
    return read_series(path, ReadOptions(**options))


def by_day(table):
    """{series: {ISO date: value}}"""
    found = {}
    for name, date, value in table.itertuples(index=False):
        found.setdefault(name, {})[date.date().isoformat()] = value
    return found


def values_of(table):
    return {name: list(days.values()) for name, days in by_day(table).items()}

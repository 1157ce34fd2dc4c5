"""Turn the rows of a header, or the levels of a frame's columns, into one name a column."""

from dataclasses import dataclass

from nncore.errors import DataError
from storage.files import vocabulary
from storage.files.grid import distinct_names, find_name, listed, quoted, split_names
from storage.files.options import ReadOptions, remedy


@dataclass(frozen=True)
class Naming:
    """Names for the columns worth keeping, by position."""

    names: dict[int, str]
    are_series: bool
    notes: list[str]


def name_columns(levels: list[list[str]], width: int, options: ReadOptions) -> Naming:
    """Flatten the header. Of fields by tickers, one field is kept and named by ticker."""
    if len(levels) == 2:
        for fields, tickers in (levels, levels[::-1]):
            if field := _field_among(fields, options):
                return _one_field(fields, tickers, field)
    if len(levels) > 1:
        levels = [*(_group_names(level, levels[-1]) for level in levels[:-1]), levels[-1]]
    names = [" ".join(filter(None, parts)) for parts in zip(*levels, strict=True)] or [""] * width
    return Naming(dict(enumerate(distinct_names(names))), False, [])


def _group_names(groups: list[str], names: list[str]) -> list[str]:
    """A group that holds every named column adds nothing to their names."""
    pairs = list(zip(groups, _spread(groups), names, strict=True))
    several = len({spread for _, spread, name in pairs if name and spread}) > 1
    return [(spread if several else "") if name else own for own, spread, name in pairs]


def _spread(level: list[str]) -> list[str]:
    """A merged cell names the columns to its right."""
    left = ""
    return [left := cell or left for cell in level]


def _field_among(level: list[str], options: ReadOptions) -> str | None:
    names = [name for name in dict.fromkeys(level) if name]
    closes = [name for word in vocabulary.CLOSE for name in names if vocabulary.key(name) == word]
    if not closes:
        return None
    if options.value_column is None:
        asked = (find_name(name, names) for name in split_names(options.series, names))
        return next((name for name in asked if name and vocabulary.names_quotes(name)), closes[0])
    if found := find_name(options.value_column, names):
        return found
    raise DataError(
        f"There is no column {quoted(options.value_column)}. Choose among {listed(names)} with "
        f"{remedy('value_column', closes[0])}."
    )


def _one_field(fields: list[str], tickers: list[str], field: str) -> Naming:
    kept = {}
    spread = list(zip(_spread(fields), _spread(tickers), strict=True))
    real = {ticker for group, ticker in spread if group == field}
    for position, (own, ticker) in enumerate(zip(fields, tickers, strict=True)):
        if vocabulary.names_dates(own) or (not own and vocabulary.names_dates(ticker)):
            kept[position] = "date"
        elif spread[position][0] == field and (own or ticker):
            kept[position] = spread[position][1]
        # Above the dates, pandas writes nothing or the names of the header's levels.
        elif spread[position][1] not in real and (position == 0 or vocabulary.names_series(ticker)):
            kept[position] = "date"
    names = dict(zip(kept, distinct_names(kept.values()), strict=True))
    return Naming(names, True, [f"Each ticker's series is its {field!r}."])

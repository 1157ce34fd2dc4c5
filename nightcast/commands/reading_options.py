"""The flags of every command that reads a file. Each defaults to `None`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from storage.files import ReadOptions


def _flag(name: str, metavar: str, explanation: str) -> Any:
    return typer.Option(name, metavar=metavar, help=explanation, show_default=False)


Series = Annotated[
    list[str] | None, _flag("--series", "NAME", "Read only these series; repeat it or separate by commas.")
]
DateColumn = Annotated[str | None, _flag("--date-column", "NAME", "The column that holds the dates.")]
SeriesColumn = Annotated[str | None, _flag("--series-column", "NAME", "The column that names the series.")]
ValueColumn = Annotated[str | None, _flag("--value-column", "NAME", "The column that holds the values.")]
DateOrder = Annotated[str | None, _flag("--date-order", "dmy|mdy|ymd", "How to read 01/02/03.")]
Decimal = Annotated[str | None, _flag("--decimal", ".|,", "The decimal mark.")]
Duplicates = Annotated[
    str | None, _flag("--duplicates", "first|last|sum|mean", "What to make of several values on one day.")
]
Sheet = Annotated[str | None, _flag("--sheet", "NAME", "The sheet of a workbook.")]
Encoding = Annotated[str | None, _flag("--encoding", "NAME", "For text that is not UTF-8, e.g. cp1252.")]


def read_options(**flags: Any) -> "ReadOptions":
    """`ReadOptions` from the flags that were given. The reader, knowing the names, splits `a,b`."""
    from storage.files import ReadOptions

    return ReadOptions(**{key: value for key, value in flags.items() if value is not None})

"""The flags of every command that reads a file."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from storage.files import ReadOptions


def flag(metavar: str, explanation: str) -> Any:
    return typer.Option(metavar=metavar, help=explanation, show_default=False)


def read_options(
    series: Annotated[list[str] | None, flag("NAME", "Read only these; repeat it or use commas.")] = None,
    date_column: Annotated[str | None, flag("NAME", "The column that holds the dates.")] = None,
    series_column: Annotated[str | None, flag("NAME", "The column that names the series.")] = None,
    value_column: Annotated[str | None, flag("NAME", "The column that holds the values.")] = None,
    date_order: Annotated[str | None, flag("dmy|mdy|ymd", "How to read 01/02/03.")] = None,
    decimal: Annotated[str | None, flag(".|,", "The decimal mark.")] = None,
    duplicates: Annotated[str | None, flag("first|last|sum|mean", "For several values on one day.")] = None,
    sheet: Annotated[str | None, flag("NAME", "The sheet of a workbook.")] = None,
    encoding: Annotated[str | None, flag("NAME", "For text that is not UTF-8, e.g. cp1252.")] = None,
) -> "ReadOptions":
    """`ReadOptions` from the flags that were given. The reader, knowing the names, splits `a,b`."""
    given = {key: value for key, value in locals().items() if value is not None}
    from storage.files import ReadOptions

    return ReadOptions(**given)

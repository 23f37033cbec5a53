"""Tables and texts."""

import contextlib
import csv
import html
import io
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from . import _core

_TEXT_TITLES = {"name", "colour", "class_name"}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class Text(str):
    """Rules or a model themselves, where a plain string would name their file."""


class Table(Mapping[str, Any]):
    """Columns of one length, as NumPy arrays by their titles."""

    def __init__(self, columns: Mapping[str, Any]) -> None:
        self._columns = {title: np.asarray(values) for title, values in columns.items()}

    @classmethod
    def _of(cls, item: _core.Item) -> "Table":
        return cls(item.columns())

    @classmethod
    def _read(cls, path: Path) -> "Table":
        """From a CSV file that Tessera has written."""
        with path.open(newline="", encoding="utf-8", errors="replace") as file:
            titles, *rows = csv.reader(file)
        return cls({title: _column(title, [row[i] for row in rows]) for i, title in enumerate(titles)})

    def __getitem__(self, title: str) -> Any:
        return self._columns[title]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    @property
    def rows(self) -> int:
        """How many values each column has."""
        return max(map(len, self._columns.values()), default=0)

    def to_pandas(self) -> Any:
        """The table as a DataFrame."""
        import pandas

        return pandas.DataFrame(self._columns)

    def _csv(self) -> str:
        """As CSV in which no text is a formula."""
        lines = io.StringIO()
        writer = csv.writer(lines, lineterminator="\n")
        writer.writerow(map(_cell, self))
        writer.writerows(map(_cell, row) for row in zip(*self.values(), strict=True))
        return lines.getvalue()

    def __repr__(self) -> str:
        return f"<tessera.Table of {self.rows} rows: {', '.join(self)}>"

    def _repr_html_(self) -> str:
        shown = min(self.rows, 20)
        head = "".join(f"<th>{html.escape(title)}</th>" for title in self)
        body = "".join(
            "<tr>" + "".join(f"<td>{html.escape(_cell(column[row]))}</td>" for column in self.values()) + "</tr>"
            for row in range(shown)
        )
        return f"<table><tr>{head}</tr>{body}</table>" + (f"<p>{self.rows} rows</p>" if shown < self.rows else "")


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return "'" + value if value.startswith(_FORMULA_STARTS) else value
    if isinstance(value, np.integer):
        return str(value)
    return "" if np.isnan(value) else f"{value:.10g}"


def _column(title: str, cells: list[str]) -> Any:
    """Whole numbers, other numbers or text, whichever is the first to hold all cells."""
    if title not in _TEXT_TITLES:
        for kind in (int, float):
            with contextlib.suppress(ValueError):
                return [kind(cell or "nan") for cell in cells]
    return [cell[1:] if cell[:1] == "'" and cell[1:].startswith(_FORMULA_STARTS) else cell for cell in cells]

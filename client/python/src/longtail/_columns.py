"""Finds the fields among a DataFrame's columns, and reads their cells."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from longtail._errors import InvalidArgumentError
from longtail._spellings import COLUMNS, squeeze

_ROWS_AT_ONCE = 10_000


class Table:
    """A frame's columns, and after them the named levels of its index, which can be fields too."""

    def __init__(
        self,
        frame: pd.DataFrame,
        fields: Sequence[str],
        given: Mapping[str, Hashable | None],
        key_may_be_id: bool,
    ) -> None:
        """The first of `fields` is required."""
        if not isinstance(frame, pd.DataFrame):
            raise InvalidArgumentError(f"give a pandas DataFrame, not a {type(frame).__name__}")
        self._frame = frame
        self._columns: list[Any] = [frame.iloc[:, place] for place in range(frame.shape[1])]
        for level, name in enumerate(frame.index.names):
            if name is not None:
                self._columns.append(frame.index.get_level_values(level).to_series())
        self._names = [*frame.columns, *(name for name in frame.index.names if name is not None)]

        self.fields: dict[str, int] = {}
        for field, column in given.items():
            if field not in fields:
                raise InvalidArgumentError(f"columns has {field!r}, which is none of {fields}")
            if column is None or column == "":
                continue
            if (place := self._find([column])) is None:
                raise InvalidArgumentError(f"the frame has no column {column!r}: {self._names}")
            self.fields[field] = place
        for field in fields:
            names = [field, *COLUMNS.get(field, "").split()]
            place = self._find([*names, "id"] if key_may_be_id and field == fields[0] else names)
            if field not in given and place is not None and place not in self.fields.values():
                self.fields[field] = place
        if fields[0] not in self.fields:
            raise self.no_column(fields[0])

    def no_column(self, field: str) -> InvalidArgumentError:
        return InvalidArgumentError(
            f"the frame has no column for {field} among {self._names}; "
            f"name it with columns={{{field!r}: COLUMN}}"
        )

    def other_columns(self) -> dict[str, int]:
        others = {}
        for place, name in enumerate(map(str, self._frame.columns)):
            if name in others:
                raise InvalidArgumentError(f"the frame has two columns called {name!r}")
            if place not in self.fields.values():
                others[name] = place
        return others

    def rows(self, places: Sequence[int]) -> Iterator[tuple[Any, ...]]:
        """The cells of some columns, with None for each that is missing."""
        for start in range(0, len(self._frame), _ROWS_AT_ONCE):
            parts = (self._columns[place].iloc[start : start + _ROWS_AT_ONCE] for place in places)
            yield from zip(*map(_cells, parts), strict=True)

    def labels(self, rows: list[Any]) -> list[Hashable]:
        return list(self._frame.index.take(rows))

    def _find(self, names: Sequence[Hashable]) -> int | None:
        squeezed = [squeeze(name) for name in self._names]
        for name in names:
            if name in self._names:
                return self._names.index(name)
            if squeeze(name) in squeezed:
                return squeezed.index(squeeze(name))
        return None


def _cells(column: Any) -> list[Any]:
    cells: list[Any]
    if hasattr(column.array, "to_pydatetime"):
        cells = column.array.to_pydatetime().tolist()  # Far quicker to use than Timestamps.
    elif column.dtype.kind == "f" and column.dtype.itemsize < 8:
        cells = list(column.array)  # As Python's floats, they would seem more exact than they are.
    else:
        cells = column.tolist()
    for row in column.isna().to_numpy().nonzero()[0].tolist():
        cells[row] = None
    return cells

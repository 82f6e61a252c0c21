"""Reads the rows of a DataFrame as events, items or users."""

from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Callable, Hashable, Mapping, Sequence
from datetime import UTC, tzinfo
from functools import cache, partial
from typing import TYPE_CHECKING, Any, ClassVar, cast
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from google.protobuf.message import Message
from google.protobuf.struct_pb2 import Struct

from longtail._calls import Plan
from longtail._connection import LOGGER, Connection
from longtail._errors import InvalidArgumentError
from longtail._spellings import BEHAVIORS, squeeze
from longtail._values import attribute, flag, number, text, timestamp
from longtail._writes import Rejection, Report, write
from longtail.v1.catalog_pb2 import ItemUpdate, UserUpdate
from longtail.v1.recommender_pb2 import Event

try:
    from longtail._columns import Table
    from longtail._row_ids import RowIds
except ModuleNotFoundError as error:
    raise ImportError(f"loading a DataFrame needs {error.name}, of the extra [pandas]") from error

if TYPE_CHECKING:
    from pandas import DataFrame

_Reader = Callable[[Any], Any]
_Readers = dict[str, _Reader]
_Columns = Mapping[str, Hashable | None]

# What an update says for a field whose cell is missing.
_BLANKS: dict[str, dict[str, Any]] = {
    "hidden": {"hidden": False},
    "available_from": {"clear_available_from": True},
    "available_until": {"clear_available_until": True},
}


class _Frame(ABC):
    call: ClassVar[str]

    def __init__(self, frame: DataFrame, columns: _Columns, readers: _Readers) -> None:
        """`readers` has what reads the cells of each field, starting with the required one."""
        is_catalog = self.call != "Feedback"
        self._table = Table(frame, list(readers), columns, key_may_be_id=is_catalog)
        self._fields = [(field, readers[field]) for field in self._table.fields]
        others = self._table.other_columns() if is_catalog else {}
        self._attributes = [(name, attribute) for name in others]
        self._places = [*self._table.fields.values(), *others.values()]

    def load(self, client: Connection, tenant: str | None, timeout: float | None) -> Plan[Report]:
        rows = self._table.rows(self._places)
        report = yield from write(client, self.call, rows, self._message, tenant, timeout)
        labels = self._table.labels([row for row, _ in report.rejected])
        report.rejected = list(
            map(Rejection, labels, (why for _, why in report.rejected), strict=True)
        )
        return report

    @abstractmethod
    def _message(self, row: tuple[Any, ...]) -> Message: ...


def _read(readers: Sequence[tuple[str, _Reader]], row: tuple[Any, ...]) -> dict[str, Any]:
    values = {}
    for (name, read), cell in zip(readers, row, strict=False):
        if cell is not None:
            try:
                values[name] = read(cell)
            except (TypeError, ValueError) as error:
                raise ValueError(f"{name}: {error}") from None
    return values


def _times_in(zone: str | tzinfo) -> _Reader:
    try:
        # By name, since one of pytz's zones gives the wrong offset to a time that is put in it.
        name = zone if isinstance(zone, str) else getattr(zone, "zone", None)
        if name:
            zone = UTC if name == "UTC" else ZoneInfo(name)
    except ZoneInfoNotFoundError, ValueError:
        raise InvalidArgumentError(f"timezone {zone!r} is unknown") from None
    return partial(timestamp, zone=cast(tzinfo, zone))


class _CatalogFrame(_Frame):
    """A missing cell removes, except in a further row for the same id, which adds to the others."""

    def __init__(
        self, frame: DataFrame, columns: _Columns, readers: _Readers, replace: bool
    ) -> None:
        super().__init__(frame, columns, readers)
        self._key = next(iter(readers))
        self._replace = replace
        self._seen: set[str] = set()
        self._has_warned = False

    def _update(self, row: tuple[Any, ...]) -> dict[str, Any]:
        fields = _read(self._fields, row)
        attributes = _read(self._attributes, row[len(self._fields) :])
        key = fields.get(self._key, "")
        if key not in self._seen:
            self._seen.add(key)
            blanks = (_BLANKS.get(field, {}) for field, _ in self._fields)
            fields = dict(ChainMap(fields, *blanks), replace=self._replace)
            attributes = {name: attribute(None) for name, _ in self._attributes} | attributes
        elif key and not self._has_warned:
            self._has_warned = True
            LOGGER.warning("The id %r is repeated. Its rows are joined.", key)
        return fields | {"attributes": Struct(fields=attributes)}


class UserFrame(_CatalogFrame):
    call = "UpdateUsers"

    def __init__(self, frame: DataFrame, columns: _Columns, replace: bool) -> None:
        super().__init__(frame, columns, {"user_id": text}, replace)

    def _message(self, row: tuple[Any, ...]) -> UserUpdate:
        return UserUpdate(**self._update(row))


class ItemFrame(_CatalogFrame):
    call = "UpdateItems"

    def __init__(
        self, frame: DataFrame, columns: _Columns, zone: str | tzinfo, replace: bool
    ) -> None:
        time = _times_in(zone)
        readers: _Readers = {"item_id": text, "hidden": flag}
        readers |= {"available_from": time, "available_until": time}
        super().__init__(frame, columns, readers, replace)

    def _message(self, row: tuple[Any, ...]) -> ItemUpdate:
        return ItemUpdate(**self._update(row))


class EventFrame(_Frame):
    call = "Feedback"

    def __init__(
        self,
        frame: DataFrame,
        columns: _Columns,
        zone: str | tzinfo,
        behavior: str | None,
        behavior_map: Mapping[Any, str],
    ) -> None:
        codes = {text(code).lower(): name for code, name in behavior_map.items()}
        read_behavior = cache(partial(_behavior, codes))
        readers: _Readers = dict.fromkeys(("item_id", "user_id", "session_id"), text)
        readers |= {"behavior": read_behavior, "time": _times_in(zone)}
        readers |= dict.fromkeys(("value", "quantity", "price", "reward"), number)
        readers |= dict.fromkeys(("event_id", "recommendation_id"), text)
        super().__init__(frame, {**columns, "behavior": None} if behavior else columns, readers)

        found = self._table.fields.keys()
        # Or a user column of an unknown name would make every event anonymous in silence.
        if not found & {"user_id", "session_id", "recommendation_id"} and "user_id" not in columns:
            raise self._table.no_column("user_id")
        if not behavior and not found & {"behavior", "reward"}:
            behavior = "purchase" if "quantity" in found else "view"
        self._usual_behavior = read_behavior(behavior) if behavior else ""
        self._ids = RowIds()

    def _message(self, row: tuple[Any, ...]) -> Event:
        fields = _read(self._fields, row)
        quantity = fields.pop("quantity", 1)
        fields.setdefault("value", abs(quantity) * fields.pop("price", 0))
        if fields.setdefault("behavior", self._usual_behavior) == "purchase" and quantity < 0:
            fields["behavior"] = "return"
        if not fields.get("event_id"):
            fields["event_id"] = self._ids.next(fields)
        return Event(**fields)


def _behavior(codes: Mapping[str, str], cell: Any) -> str:
    spelling = text(cell)
    if known := codes.get(spelling.lower()):
        return known
    if spelling and not spelling[0].isalpha():
        raise ValueError(f"{spelling} is a code; say what each means with behavior_map")
    return BEHAVIORS.get(squeeze(spelling), spelling)

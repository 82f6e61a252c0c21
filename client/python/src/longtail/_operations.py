"""The methods of both clients, as plans. Each `timeout` is in seconds; the default is the client's.

Each `tenant` defaults to the client's too. The protos give every field's meaning and limits.
"""

from collections.abc import Hashable, Iterable, Mapping
from datetime import tzinfo
from functools import partial
from typing import TYPE_CHECKING, Any, SupportsIndex
from uuid import UUID

from longtail import _values
from longtail._calls import METHODS, Plan, send
from longtail._connection import Connection
from longtail._errors import InvalidArgumentError, RejectedError
from longtail._messages import as_message, build
from longtail._writes import Report, write
from longtail.v1.admin_pb2 import GetStatsResponse
from longtail.v1.catalog_pb2 import Item, ItemUpdate, User, UserUpdate
from longtail.v1.filter_pb2 import Filter
from longtail.v1.recommender_pb2 import Event, FeedbackResponse, RecommendResponse

if TYPE_CHECKING:
    from pandas import DataFrame

Id = str | SupportsIndex | UUID
Fields = Mapping[str, Any]
Columns = Mapping[str, Hashable | None]


def call(
    self: Connection, method: str, /, *, timeout: float | None = None, **fields: Any
) -> Plan[Any]:
    """Makes any unary call, as in `call("DeleteUser", user_id="7")`, and returns its response.

    DeleteTenant alone does not default to the client's tenant.
    """
    found = METHODS.get(method)
    if found is None:
        raise InvalidArgumentError(f"{method!r} is none of the calls: {', '.join(METHODS)}")
    return send(self, found, build(found.request, fields), timeout)


def recommend(
    self: Connection,
    /,
    user_id: Id | None = None,
    *,
    count: int | None = None,
    scenario: str | None = None,
    context: Fields | None = None,
    filter: Filter | Fields | None = None,
    timeout: float | None = None,
    **fields: Any,
) -> Plan[RecommendResponse]:
    """Returns a list. `fields` are any others of RecommendRequest, such as `session_id`."""
    fields.update(user_id=user_id, count=count, scenario=scenario, context=context, filter=filter)
    return call(self, "Recommend", timeout=timeout, **fields)


def feedback(
    self: Connection,
    /,
    user_id: Id | None = None,
    item_id: Id | None = None,
    behavior: str | None = None,
    *,
    tenant: str | None = None,
    timeout: float | None = None,
    **fields: Any,
) -> Plan[FeedbackResponse]:
    """Records one event, or raises RejectedError. `fields` are any others of Event."""
    fields.update(user_id=user_id, item_id=item_id, behavior=behavior)
    events = [build(Event, fields)]
    response: FeedbackResponse = yield from call(
        self, "Feedback", events=events, tenant=tenant, timeout=timeout
    )
    if response.rejected:
        raise RejectedError(response.rejected[0].reason)
    return response


def send_events(
    self: Connection,
    events: Iterable[Event | Fields],
    *,
    tenant: str | None = None,
    timeout: float | None = None,
) -> Plan[Report]:
    """Records any number of events. A bad one is listed in the report, and the others count."""
    return write(self, "Feedback", _rows(events), partial(as_message, Event), tenant, timeout)


def upsert_items(
    self: Connection,
    items: Iterable[Item | Fields],
    *,
    tenant: str | None = None,
    timeout: float | None = None,
) -> Plan[Report]:
    """Adds or replaces any number of items, like `{"item_id": "7", "attributes": {"price": 2}}`."""
    return write(self, "UpsertItems", _rows(items), partial(as_message, Item), tenant, timeout)


def upsert_users(
    self: Connection,
    users: Iterable[User | Fields],
    *,
    tenant: str | None = None,
    timeout: float | None = None,
) -> Plan[Report]:
    """Adds or replaces any number of users, like `{"user_id": "7", "attributes": {"age": 30}}`."""
    return write(self, "UpsertUsers", _rows(users), partial(as_message, User), tenant, timeout)


def update_items(
    self: Connection,
    items: Iterable[ItemUpdate | Fields],
    *,
    tenant: str | None = None,
    timeout: float | None = None,
) -> Plan[Report]:
    """Changes only what is given, and adds unknown items. An attribute that is None is removed."""
    convert = partial(as_message, ItemUpdate)
    return write(self, "UpdateItems", _rows(items), convert, tenant, timeout)


def update_users(
    self: Connection,
    users: Iterable[UserUpdate | Fields],
    *,
    tenant: str | None = None,
    timeout: float | None = None,
) -> Plan[Report]:
    """Changes only the attributes that are given, and adds unknown users. None removes one."""
    convert = partial(as_message, UserUpdate)
    return write(self, "UpdateUsers", _rows(users), convert, tenant, timeout)


def _rows(rows: Any) -> Iterable[Any]:
    if isinstance(rows, str | Mapping) or hasattr(rows, "columns"):
        raise InvalidArgumentError(
            f"give a list of rows, not a {type(rows).__name__}; the load_ methods take a DataFrame"
        )
    return _values.members(rows)


def load_events(
    self: Connection,
    frame: "DataFrame",
    *,
    columns: Columns | None = None,
    behavior: str | None = None,
    behavior_map: Mapping[Any, str] | None = None,
    timezone: str | tzinfo = "UTC",
    tenant: str | None = None,
    timeout: float | None = None,
) -> Plan[Report]:
    """Records a frame's rows as events. Loading it again adds nothing.

    Args:
        columns: The column of each field that has no usual name, as in `{"user_id": "Kunde"}`.
            None says that a field has no column.
        behavior: That of every row.
        behavior_map: What codes stand for, as in `{1: "view", 2: "cart"}`.
        timezone: That of times that have none.
    """
    from longtail._frames import EventFrame

    source = EventFrame(frame, columns or {}, timezone, behavior, behavior_map or {})
    return source.load(self, tenant, timeout)


def load_items(
    self: Connection,
    frame: "DataFrame",
    *,
    columns: Columns | None = None,
    timezone: str | tzinfo = "UTC",
    replace: bool = False,
    tenant: str | None = None,
    timeout: float | None = None,
) -> Plan[Report]:
    """Adds a frame's rows as items, or changes the columns that it has.

    Each column that is no field is an attribute. With `replace`, each item is replaced whole.
    """
    from longtail._frames import ItemFrame

    return ItemFrame(frame, columns or {}, timezone, replace).load(self, tenant, timeout)


def load_users(
    self: Connection,
    frame: "DataFrame",
    *,
    columns: Columns | None = None,
    replace: bool = False,
    tenant: str | None = None,
    timeout: float | None = None,
) -> Plan[Report]:
    """Loads users as `load_items` does items. Each column but the id is an attribute."""
    from longtail._frames import UserFrame

    return UserFrame(frame, columns or {}, replace).load(self, tenant, timeout)


def stats(
    self: Connection, *, tenant: str | None = None, timeout: float | None = None
) -> Plan[GetStatsResponse]:
    """Returns a tenant's figures."""
    return call(self, "GetStats", tenant=tenant, timeout=timeout)


def train(
    self: Connection, *, tenant: str | None = None, timeout: float | None = None
) -> Plan[None]:
    """Returns once the model has been trained afresh. By default it has no deadline."""
    yield from call(self, "Train", tenant=tenant, timeout=timeout)

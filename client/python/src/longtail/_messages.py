"""Builds any of the API's messages from plain dicts, lists and values."""

from collections.abc import Callable, Mapping
from datetime import timedelta
from functools import cache
from typing import Any

from google.protobuf.duration_pb2 import Duration
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from longtail import _values
from longtail._errors import InvalidArgumentError

_Converter = Callable[[Any], Any]


def build[M: Message](kind: type[M], fields: Mapping[str, Any]) -> M:
    """A field that is None stays unset. Where a field is a message, it may be given as one."""
    converters = _converters(kind.DESCRIPTOR)
    converted = {}
    for name, value in fields.items():
        if name not in converters:
            raise InvalidArgumentError(
                f"{kind.__name__} has no field {name!r}; it has {', '.join(converters)}"
            )
        if value is not None:
            try:
                converted[name] = converters[name](value)
            except (TypeError, ValueError, OverflowError) as error:
                raise InvalidArgumentError(f"{name}: {error}") from None
    try:
        return kind(**converted)
    except (TypeError, ValueError) as error:
        raise InvalidArgumentError(f"{kind.__name__}: {error}") from None


def as_message[M: Message](kind: type[M], value: Any) -> M:
    if isinstance(value, kind):
        return value
    if convert := _WELL_KNOWN.get(kind.DESCRIPTOR.full_name):
        message: M = convert(value)
        return message
    if not isinstance(value, Mapping):
        raise InvalidArgumentError(f"{value!r:.60} is neither a dict nor a {kind.__name__}")
    return build(kind, value)


def _duration(value: Any) -> Duration:
    duration = Duration()
    duration.FromTimedelta(value if isinstance(value, timedelta) else timedelta(seconds=value))
    return duration


_WELL_KNOWN: dict[str, _Converter] = {
    "google.protobuf.Duration": _duration,
    "google.protobuf.Struct": _values.struct,
    "google.protobuf.Timestamp": _values.timestamp,
    "google.protobuf.Value": _values.attribute,
}


@cache
def _converters(descriptor: Any) -> dict[str, _Converter]:
    return {field.name: _converter(field) for field in descriptor.fields}


def _converter(field: Any) -> _Converter:
    if field.message_type and field.message_type.GetOptions().map_entry:
        entry = _converter(field.message_type.fields_by_name["value"])
        return lambda entries: {key: entry(value) for key, value in dict(entries).items()}
    one = _single_converter(field)
    if field.is_repeated:
        return lambda values: [one(value) for value in _values.members(values)]
    return one


def _single_converter(field: Any) -> _Converter:
    if field.message_type:
        kind = GetMessageClass(field.message_type)
        return lambda value: as_message(kind, value)
    if field.type == field.TYPE_STRING:
        return _values.text
    if field.type == field.TYPE_DOUBLE:
        return _values.number
    if field.type == field.TYPE_BOOL:
        return _values.flag
    return lambda value: value

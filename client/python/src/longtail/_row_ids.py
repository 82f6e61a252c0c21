"""Gives ids to a frame's events."""

import base64
import struct
from typing import Any

import xxhash
from google.protobuf.timestamp_pb2 import Timestamp

_MOST_DISTINCT = 1_800_000  # Past these, a row's place stands for its count.
_NO_TIME = Timestamp()
_DOUBLES = struct.Struct("<dd")
_BITS = struct.Struct("<QQ")


class RowIds:
    """An id is a hash of what the event says, and of how often the frame has said it.

    So loading a frame again adds nothing, in any order, while rows that repeat in it all count. The
    ids are those of `longtail import` (client/formats/row_ids.cc), and must never change.
    """

    def __init__(self) -> None:
        self._seen: dict[int, int] = {}
        self._rows = 0

    def next(self, event: dict[str, Any]) -> str:
        """Takes the fields of an Event, which are quicker to read than the message."""
        content = b""
        for field in ("user_id", "session_id", "item_id", "behavior", "recommendation_id"):
            if field in event:
                part = event[field].encode()
                content += b"%d:%b" % (len(part), part)
            else:
                content += b"0:"
        time = event.get("time", _NO_TIME)
        value, reward = _BITS.unpack(_DOUBLES.pack(event["value"], event.get("reward", 0)))
        content += b"%d:%d:%d:%d" % (time.seconds, time.nanos, value, reward)
        key = xxhash.xxh3_64_intdigest(content)
        self._rows += 1
        seed = ~self._rows % 2**64
        if len(self._seen) < _MOST_DISTINCT or key in self._seen:
            seed = self._seen.get(key, 0)
            self._seen[key] = seed + 1
        digest = xxhash.xxh3_128_digest(content, seed)
        return base64.urlsafe_b64encode(digest)[:22].decode()

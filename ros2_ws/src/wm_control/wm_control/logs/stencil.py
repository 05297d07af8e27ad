"""Reads and writes streams of `JointState` or `JointTrajectory` without building each message.

Messages of one shape differ only in their stamp and their numbers, which lie at fixed places in
their bytes. Serialising one with markers for its numbers shows where those places are.
"""

import copy
import math
import struct
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from wm_control.logs.wire import FIELDS

POINT_FIELDS = ("positions", "velocities", "accelerations", "effort")
STAMP_AT, STAMP_END = 4, 12  # bytes, after CDR's own header
MOST_SHAPES = 16  # that a decoder remembers

Pick = Callable[[Any], Sequence[float]]  # the numbers that are wanted of a message, in order


class Cdr(NamedTuple):
    """One type of message, to and from bytes, by rclpy or by rosbags."""

    serialize: Callable[[Any], bytes]
    deserialize: Callable[[bytes], Any]


class Stencil:
    """For the messages that have the shape of `sample`."""

    def __init__(self, sample: bytes, cdr: Cdr, pick: Pick) -> None:
        message = cdr.deserialize(sample)
        markers = _mark(message)
        picked, marked = pick(message), cdr.serialize(message)
        places, gaps, end = [], [], STAMP_END
        for marker in markers:
            places.append(marked.index(struct.pack(f"{_byte_order(marked)}d", marker), end))
            gaps.append(places[-1] - end)
            end = places[-1] + 8

        order, index_of = _byte_order(sample), {marker: i for i, marker in enumerate(markers)}
        self._picked = [index_of[marker] for marker in picked]
        self._places = [places[index] for index in self._picked]
        self._stamp, self._number = struct.Struct(f"{order}iI"), struct.Struct(f"{order}d")
        self._numbers = struct.Struct(f"{order}{STAMP_END}x" + "".join(f"{n}xd" for n in gaps))
        between = "".join(f"{gap}s8x" for gap in gaps)
        self._rest = struct.Struct(f"{STAMP_AT}s8x{between}{len(sample) - end}s")
        self._sample, self._shape = bytearray(sample), self._rest.unpack(sample)

    def fits(self, raw: bytes) -> bool:
        return len(raw) == len(self._sample) and self._rest.unpack(raw) == self._shape

    def read(self, raw: bytes) -> tuple[int, list[float]]:
        """The stamp in ns, and the picked numbers."""
        seconds, nanoseconds = self._stamp.unpack_from(raw, STAMP_AT)
        numbers = self._numbers.unpack_from(raw)
        return seconds * 10**9 + nanoseconds, [numbers[index] for index in self._picked]

    def write(self, stamp: int, values: Sequence[float]) -> bytes:
        self._stamp.pack_into(self._sample, STAMP_AT, *divmod(stamp, 10**9))
        for place, value in zip(self._places, values, strict=True):
            self._number.pack_into(self._sample, place, value)
        return bytes(self._sample)


class Decoder:
    """Reads messages of any shape, and raises whatever `pick` does for one that it cannot use."""

    def __init__(self, cdr: Cdr, pick: Pick) -> None:
        self._cdr, self._pick = cdr, pick
        self._stencils: dict[int, Stencil] = {}  # by length

    def read(self, raw: bytes) -> tuple[int, list[float]]:
        stencil = self._stencils.get(len(raw))
        if not (stencil and stencil.fits(raw)):
            if len(self._stencils) >= MOST_SHAPES:
                self._stencils.clear()
            stencil = self._stencils[len(raw)] = Stencil(raw, self._cdr, self._pick)
        return stencil.read(raw)


def stamp_of(raw: bytes) -> int:
    """In ns, of any message that begins with a header."""
    seconds, nanoseconds = struct.unpack_from(f"{_byte_order(raw)}iI", raw, STAMP_AT)
    return seconds * 10**9 + nanoseconds


def _byte_order(raw: bytes) -> str:
    return "<" if raw[1] else ">"


def _mark(message: Any) -> list[float]:
    """Give each of its numbers a value of its own. Returns those, in the order of its bytes."""
    markers: list[float] = []
    is_trajectory = hasattr(message, "points")
    for part in message.points if is_trajectory else [message]:
        for field in POINT_FIELDS if is_trajectory else FIELDS:
            numbers = copy.copy(getattr(part, field))
            for index in range(len(numbers)):
                markers.append(math.pi + len(markers))
                numbers[index] = markers[-1]
            setattr(part, field, numbers)
    return markers

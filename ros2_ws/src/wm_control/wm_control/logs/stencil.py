"""Reads and writes streams of `JointState` or `JointTrajectory` without building each message.

Messages of one shape differ only in their stamp and their numbers, which lie at fixed places in
their bytes. Serialising one with markers for its numbers shows where those places are.
"""

import struct
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from wm_control.logs import cdr
from wm_control.logs.wire import FIELDS, JOINT_STATE, Layout

POINT_FIELDS = ("positions", "velocities", "accelerations", "effort")
STAMP_AT, STAMP_END = 4, 12  # bytes, after CDR's own header
MOST_SHAPES = 16  # that a decoder remembers

Pick = Callable[[Any], Sequence[float]]  # the numbers that are wanted of a message, in order


class Stencil:
    """For the messages that have the shape of `sample`."""

    def __init__(self, sample: bytes, kind: str, pick: Pick) -> None:
        message = cdr.deserialize(sample, kind)
        markers = _mark(message)
        picked, marked = pick(message), cdr.serialize(message)
        places, gaps, end = [], [], STAMP_END
        for marker in markers:
            places.append(marked.index(struct.pack("=d", marker), end))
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

    def __init__(self, kind: str, pick: Pick) -> None:
        self._kind, self._pick = kind, pick
        self._stencils: dict[int, Stencil] = {}  # by length

    def read(self, raw: bytes) -> tuple[int, list[float]]:
        stencil = self._stencils.get(len(raw))
        if not (stencil and stencil.fits(raw)):
            if len(self._stencils) >= MOST_SHAPES:
                self._stencils.clear()
            stencil = self._stencils[len(raw)] = Stencil(raw, self._kind, self._pick)
        return stencil.read(raw)


def joint_stencil(layout: Layout) -> Stencil:
    """For writing a layout's channels. Any room in the message that none of them fills is NaN."""
    used = {field for _, field in layout.places}
    blanks = {field: np.full(len(layout.names) if field in used else 0, np.nan) for field in FIELDS}
    sample = cdr.new(JOINT_STATE, cdr.blank_header(), layout.names, **blanks)
    return Stencil(cdr.serialize(sample), JOINT_STATE, layout.pick)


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
            its_own = np.pi + len(markers) + np.arange(len(getattr(part, field)))
            setattr(part, field, its_own)
            markers += its_own.tolist()
    return markers

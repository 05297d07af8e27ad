"""rosbag2 logs: our own runs, which describe themselves, and other recorders' bags."""

from array import array
from dataclasses import replace
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np

from wm_control.arrays import Array
from wm_control.errors import InputError
from wm_control.logs.bag_messages import Message, read_messages, storage_files
from wm_control.logs.episode import Episode
from wm_control.logs.foreign_bag import read_foreign
from wm_control.logs.options import LogOptions, Mismatch
from wm_control.logs.records import FORMAT_VERSION, Event, RunInfo
from wm_control.logs.stencil import Decoder
from wm_control.logs.wire import COMMANDS, EVENTS, JOINT_STATE, RUN_INFO, STATES, STRING, Layout
from wm_control.system import System

BEFORE_FAULT = 1.0  # s before a fault, in which the arm was probably already blocked or failing
INFO_WITHIN = 200  # messages. Ours is first; `ros2 bag record` of a run gets it early.
T = TypeVar("T")


def described_system(path: Path) -> System | None:
    """The system that one of our own bags was logged as."""
    found = _find_run_info(list(islice(read_messages(path), INFO_WITHIN)))
    return _run_info(found).described if found else None


def matches(path: Path) -> bool:
    return bool(storage_files(path))


def read(path: Path, system: System, options: LogOptions) -> list[Episode]:
    messages = read_messages(path)
    first = list(islice(messages, INFO_WITHIN))
    found = _find_run_info(first)
    if not found:
        return [read_foreign(chain(first, messages), system, options)]
    info = _run_info(found)
    if list(info.system.observations) != list(system.observations):
        raise Mismatch(f"It is a log of {info.system.name}, not of {system.name}.")
    if options.units not in (None, "radians"):
        raise InputError("This bag records its own units. Leave out --units.")

    states, commands = _Stream(Layout.of_states(system)), _Stream(Layout.of_commands(system))
    prefix, events = found.topic.removesuffix(RUN_INFO), []
    streams = {prefix + STATES: states, prefix + COMMANDS: commands}
    for message in chain(first, messages):
        if stream := streams.get(message.topic):
            stream.add(message.raw)
        elif message.topic == prefix + EVENTS:
            events.append(_decode(message, Event))
    stamps, *rows = np.intersect1d(states.stamps, commands.stamps, return_indices=True)
    if not len(stamps):
        return []
    time = (stamps - stamps[0]) / 1e9
    log = Episode(system, time, states.at(rows[0]), commands.at(rows[1]), origin=info.origin)
    return _episodes(log, stamps, events)


class _Stream:
    def __init__(self, layout: Layout) -> None:
        self._decoder = Decoder(JOINT_STATE, layout.pick)
        self.stamps, self._values = array("q"), array("d")

    def add(self, raw: bytes) -> None:
        try:
            stamp, values = self._decoder.read(raw)
        except InputError:
            raise
        except (ValueError, IndexError):  # Somebody else's joints, on the run's topic.
            return
        self.stamps.append(stamp)
        self._values.extend(values)

    def at(self, rows: Array) -> Array:
        return np.reshape(self._values, (len(self.stamps), -1))[rows]


def _episodes(log: Episode, stamps: Array, events: list[Event]) -> list[Episode]:
    """Unfolding and parking lie between them: the arm is limp there, or on the table."""
    marks = [event for event in events if event.event != "end"]
    episodes = []
    for start, end in zip_longest(marks, marks[1:], fillvalue=Event(stamps[-1], "timeout")):
        if start.event == "start":
            last = end.stamp - round(BEFORE_FAULT * 1e9) * (end.event == "fault")
            frames = slice(*np.searchsorted(stamps, [start.stamp, last + 1]))
            episodes.append(replace(log[frames], terminated=end.event == "failure"))
    return episodes


def _find_run_info(messages: list[Message]) -> Message | None:
    found = (m for m in messages if m.kind == STRING and m.topic.endswith(f"/{RUN_INFO}"))
    return next(found, None)


def _run_info(message: Message) -> RunInfo:
    if (version := _decode(message, dict).get("format_version")) != FORMAT_VERSION:
        raise InputError(f"Its format is version {version}. Upgrade wm_control.")
    return _decode(message, RunInfo)


def _decode(message: Message, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(message.content.data, type=kind)
    except msgspec.MsgspecError as error:
        raise InputError(f"Its {message.topic.rpartition('/')[2]} is damaged ({error}).") from error

"""rosbag2 logs: our own runs, which describe themselves, and other recorders' bags."""

from array import array
from dataclasses import replace
from itertools import chain, islice, zip_longest
from pathlib import Path

import msgspec
import numpy as np

from wm_control.errors import InputError
from wm_control.logs.bag_messages import Message, read_messages, storage_files
from wm_control.logs.episode import Episode
from wm_control.logs.foreign_bag import read_foreign
from wm_control.logs.options import LogOptions, Mismatch
from wm_control.logs.records import FORMAT_VERSION, Event, RunInfo
from wm_control.logs.wire import COMMANDS, EVENTS, RUN_INFO, STATES, STRING, Layout, nanoseconds
from wm_control.system import System

BEFORE_FAULT = 1.0  # s before a fault, in which the arm was probably already blocked or failing
INFO_WITHIN = 200  # messages. Ours is first; `ros2 bag record` of a run gets it early.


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

    prefix = found.topic.removesuffix(RUN_INFO)
    streams = {
        prefix + STATES: (Layout.of_states(system), array("q"), array("d")),
        prefix + COMMANDS: (Layout.of_commands(system), array("q"), array("d")),
    }
    events = []
    for topic, _, _, content in chain(first, messages):
        if topic in streams:
            layout, stamps, values = streams[topic]
            stamps.append(nanoseconds(content.header.stamp))
            values.extend(layout.unpack(content))
        elif topic == prefix + EVENTS:
            events.append(msgspec.json.decode(content.data, type=Event))
    (_, state_stamps, states), (_, command_stamps, commands) = streams.values()
    common, at_state, at_command = np.intersect1d(state_stamps, command_stamps, return_indices=True)
    if not len(common):
        return []
    observations = np.reshape(states, (len(state_stamps), -1))[at_state]
    actions = np.reshape(commands, (len(command_stamps), -1))[at_command]
    log = Episode(system, (common - common[0]) / 1e9, observations, actions, origin=info.origin)

    # Unfolding and parking lie between episodes: the arm is limp there, or on the table.
    marks = [event for event in events if event.event != "end"]
    episodes = []
    for start, end in zip_longest(marks, marks[1:], fillvalue=Event(common[-1], "timeout")):
        if start.event == "start":
            last = end.stamp - round(BEFORE_FAULT * 1e9) * (end.event == "fault")
            frames = slice(*np.searchsorted(common, [start.stamp, last + 1]))
            episodes.append(replace(log[frames], terminated=end.event == "failure"))
    return episodes


def _find_run_info(messages: list[Message]) -> Message | None:
    return next(
        (m for m in messages if m.kind == STRING and m.topic.endswith(f"/{RUN_INFO}")), None
    )


def _run_info(message: Message) -> RunInfo:
    try:
        data = msgspec.json.decode(message.content.data, type=dict)
        if data.get("format_version") != FORMAT_VERSION:
            raise InputError(
                f"Its format is version {data.get('format_version')}. Upgrade wm_control."
            )
        return msgspec.convert(data, RunInfo)
    except msgspec.MsgspecError as error:
        raise InputError(f"Its run_info is damaged ({error}).") from error

"""Bags from other recorders: find the states and the commands, and put them on one clock."""

import functools
import re
from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np

from wm_control.arrays import Array
from wm_control.errors import InputError, unknown
from wm_control.logs.bag_messages import Message
from wm_control.logs.episode import GAP, Episode, check_size
from wm_control.logs.options import LogOptions, Mismatch, find_joints, in_radians
from wm_control.logs.stencil import Decoder
from wm_control.logs.wire import ARRAY, JOINT_STATE, STRING, TRAJECTORY, Layout, nanoseconds
from wm_control.system import System, same_period

COMMAND_TOPIC = re.compile("command|cmd|goal|target|action|leader")


class _Topic:
    """The rows of one topic that could be the states or the commands."""

    def __init__(self, kind: str, layout: Layout, arm: str | None) -> None:
        self.kind, self._layout, self._arm = kind, layout, arm
        self.received = array("q")  # ns, on the recorder's clock
        self.stamps = array("q")  # ns; 0 where there is none
        self.values = array("d")
        self.mismatch: Mismatch | None = None
        self._decoder = Decoder(kind, lambda m: layout.pick(m, self._our_names(m.name)))

    def add(self, message: Message) -> None:
        try:
            if self.kind == JOINT_STATE:
                self._append(message.received, *self._decoder.read(message.raw))
            elif self.kind == TRAJECTORY:
                self._add_trajectory(message.received, message.content)
            elif len(goals := message.content.data) == len(self._layout.places):
                self._append(message.received, 0, goals)
        except Mismatch as error:
            self.mismatch = error
        except IndexError:
            self.mismatch = Mismatch("Its messages leave a joint's value out.")

    def _our_names(self, names: list[str]) -> list[str]:
        return _renamed(tuple(names), tuple(self._layout.names), self._arm)

    def _append(self, received: int, stamp: int, values: Iterable[float]) -> None:
        self.received.append(received)
        self.stamps.append(stamp)
        self.values.extend(values)

    def _add_trajectory(self, now: int, trajectory: Any) -> None:
        """Knots of the straight lines that a trajectory controller draws through the points."""
        names, width = self._our_names(trajectory.joint_names), len(self._layout.places)
        order = [names.index(name) for name in self._layout.names]
        if self.received:  # A new trajectory cuts the last one short, wherever that has got to.
            present = np.array(self.values[-width:])
            while self.received and self.received[-1] > now:
                later, until = np.array(self.values[-width:]), self.received.pop()
                del self.values[-width:], self.stamps[-1]
                if self.received and (since := self.received[-1]) <= now:
                    earlier = np.array(self.values[-width:])
                    present = earlier + (later - earlier) * (now - since) / (until - since)
            self._append(now, 0, present)
        for point in trajectory.points:
            delay = max(1, nanoseconds(point.time_from_start))
            self._append(now + delay, 0, point.positions[order])

    def table(self) -> Array:
        return np.reshape(self.values, (len(self.received), -1))


@functools.lru_cache
def _renamed(theirs: tuple[str, ...], ours: tuple[str, ...], arm: str | None) -> list[str]:
    """Our name for each of their joints, or "" for one that is not ours."""
    places = dict(zip(find_joints(ours, theirs, arm), ours, strict=True))
    return [places.get(index, "") for index in range(len(theirs))]


def read_foreign(messages: Iterable[Message], system: System, options: LogOptions) -> Episode:
    topics: dict[str, _Topic] = {}
    states: list[str] = []
    state_topic, command_topic = _absolute(options.state_topic), _absolute(options.command_topic)
    for message in messages:
        if (name := message.topic) not in topics and message.kind != STRING:
            commands = message.kind in (ARRAY, TRAJECTORY) or COMMAND_TOPIC.search(name)
            if name == state_topic or not (commands or name == command_topic):
                states.append(name)
            layout = Layout.of_states(system) if name in states else Layout.of_commands(system)
            topics[name] = _Topic(message.kind, layout, options.arm)
        if name in topics:
            topics[name].add(message)
    if len(topics) < 2:
        raise InputError(
            f"It holds no commands, only {', '.join(topics) or 'other topics'}. "
            "Record the joint states and the goals that were sent."
        )
    state = _pick("state", {n: t for n, t in topics.items() if n in states}, state_topic)
    command = _pick("command", {n: t for n, t in topics.items() if n not in states}, command_topic)
    return in_radians(_align(system, state, command), options)


def _absolute(topic: str | None) -> str | None:
    return topic and f"/{topic.lstrip('/')}"


def _pick(role: str, topics: dict[str, _Topic], chosen: str | None) -> _Topic:
    if chosen:
        if chosen not in topics:
            raise unknown(f"{role} topic", chosen, topics)
        topics = {chosen: topics[chosen]}
    usable = [name for name, topic in topics.items() if len(topic.received)]
    if len(usable) == 1:
        return topics[usable[0]]
    if usable:
        raise InputError(f"{' and '.join(usable)} could each be the {role}s. Pass --{role}-topic.")
    for name, topic in topics.items():
        raise Mismatch(f"On {name}: {topic.mismatch or 'It does not have one value a joint.'}")
    raise InputError(f"It holds no {role}s that could be found. Name them with --{role}-topic.")


def _align(system: System, state: _Topic, command: _Topic) -> Episode:
    # Stamps have less jitter, but only the recorder's clock is shared with unstamped messages.
    times = np.array(state.received), np.array(command.received)
    if all(state.stamps):
        stamps = np.array(state.stamps)
        offset = int(np.median(times[0] - stamps))
        times = stamps, np.array(command.stamps) if all(command.stamps) else times[1] - offset
    time, sent = ((t - times[0][0]) / 1e9 for t in times)
    observations, period = state.table(), np.median(np.diff(time)) if len(time) > 1 else np.inf

    if period < system.period and not same_period(period, system.period):
        check_size(round(np.ptp(time) / system.period))
        grid = np.arange(0, time[-1], system.period)
        observations = np.where(system.wraps, np.unwrap(observations, axis=0), observations)
        observations = np.column_stack([np.interp(grid, time, c) for c in observations.T])
        after = np.searchsorted(time, grid).clip(1, len(time) - 1)
        observations[time[after] - time[after - 1] > GAP * system.period] = np.nan
        time, period = grid, system.period

    # A frame's command is the one in force for most of its period.
    middle, goals = time + period / 2, command.table()
    if command.kind == TRAJECTORY:
        actions = np.column_stack([np.interp(middle, sent, column) for column in goals.T])
    else:
        actions = goals[np.searchsorted(sent, middle - 1e-6) - 1]
    return Episode(system, time, observations, actions)[int(np.searchsorted(middle, sent[0])) :]

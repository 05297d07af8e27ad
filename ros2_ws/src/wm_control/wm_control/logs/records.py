"""What passes between the plant, a planner and the logger. Stamps are the plant's, in ns."""

from typing import Literal, NamedTuple

import msgspec

from wm_control.arrays import Array
from wm_control.robots.origin import Origin
from wm_control.system import System

FORMAT_VERSION = 1
LIVE_DELAY = 1  # periods. In real time, a plan made from one state starts with the next.
PLAN_LIFE = 5  # periods for which a plan may stand in for the next


class RunInfo(msgspec.Struct, frozen=True):
    described: System  # as its YAML file has it
    system: System  # with this arm's travel and stiffness
    origin: Origin
    format_version: int = FORMAT_VERSION


class Sample(NamedTuple):
    stamp: int
    observation: Array
    action: Array  # applied from this stamp until the next


class Plan(NamedTuple):
    stamp: int  # of the state that it was made from
    actions: Array  # (H, n_act), from one delay after the stamp; H = 0 says "alive, and waiting"


class Event(msgspec.Struct, frozen=True, omit_defaults=True):
    """An episode runs from a `start` to the next `timeout`, `failure` or `fault`, inclusive."""

    stamp: int
    event: Literal["start", "timeout", "failure", "fault", "engage", "release", "end"]
    message: str = ""
    counts: dict[str, int] = {}  # with `end`: what the plant counted


class Request(msgspec.Struct, frozen=True):
    """To the plant: `finish` and `abort` park the arm, `hold` leaves it where it is."""

    request: Literal["recording", "finish", "abort", "hold"]
    message: str = ""

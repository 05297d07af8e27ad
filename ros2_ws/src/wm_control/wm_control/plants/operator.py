"""The person at the terminal: what they are told, and how their signals stop a run."""

import contextlib
import os
import signal
import time
from types import FrameType

import psutil

from wm_control.exits import say
from wm_control.logs.records import Event
from wm_control.plants.cycle import Cycle

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1)  # The last means hold.
ECHO = 0.25  # s. One Ctrl-C can arrive twice: from the terminal, and from a launcher.
PARENT_CHECK = 0.5  # s


def announce(event: Event) -> None:
    if event.event == "fault":
        say(event.message)


class Operator:
    """While entered, signals only leave a note, so that none can cut a bus exchange short."""

    def __init__(self, *, launched: bool = False) -> None:
        """A `launched` process also stops if its launcher dies or freezes."""
        self._parent = os.getppid() if launched else None
        self._checked = self._interrupted_at = 0.0
        self.wants_stop = self.wants_hold = self._told = False

    def __enter__(self) -> "Operator":
        self._handlers = [signal.signal(number, self._note) for number in SIGNALS]
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in zip(SIGNALS, self._handlers, strict=True):
            # A node is about to exit, and a late signal must not replace its status.
            signal.signal(number, signal.SIG_IGN if self._parent else handler)

    def _note(self, number: int, frame: FrameType | None) -> None:
        self.wants_stop = True
        self.wants_hold |= number == signal.SIGUSR1
        if number == signal.SIGINT:
            self._interrupted_at = self._interrupted_at or time.monotonic()
            self.wants_hold |= time.monotonic() - self._interrupted_at > ECHO

    def poll(self) -> bool:
        if self._parent and time.monotonic() - self._checked > PARENT_CHECK:
            self._checked = time.monotonic()
            with contextlib.suppress(psutil.Error):
                orphaned = os.getppid() != self._parent
                self.wants_stop |= orphaned or psutil.Process(self._parent).status() == "stopped"
        return self.wants_stop

    def steer(self, cycle: Cycle) -> None:
        if self.wants_hold:
            cycle.stop("Stopped by a second Ctrl-C.", hold=True)
        elif self.poll() and not self._told:
            self._told = True
            if cycle.system.is_arm:
                say("Stopping: the arm will park. Ctrl-C again holds it where it is.")
            cycle.stop()

"""Keeping time: the grid that periods lie on."""

import time


class Clock:
    """Stamps start at the time of day, and go on by the monotonic clock."""

    def __init__(self, period: int, *, real_time: bool = True) -> None:
        self._period, self._real_time = period, real_time  # ns
        self._origin, self._started = time.time_ns(), time.monotonic_ns()
        self._slot = 0

    def remaining(self) -> float:
        """Seconds until the next period begins."""
        due = self._started + (self._slot + 1) * self._period
        return max(due - time.monotonic_ns(), 0) / 1e9 if self._real_time else 0.0

    def tick(self) -> int:
        """Wait for the next period, and return its stamp.

        A period that is a third over already is skipped: its reading would not be of its stamp.
        """
        if self._real_time:
            elapsed = time.monotonic_ns() - self._started
            self._slot = max(self._slot, (elapsed - self._period // 3) // self._period)
            time.sleep(self.remaining())
        self._slot += 1
        return self._origin + self._slot * self._period

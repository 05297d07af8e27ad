"""One period's reading of all six servos: fresh, whole and plausible, or none at all."""

import time
from collections import Counter
from itertools import cycle

import numpy as np

from wm_control.arrays import Array
from wm_control.plants.arm import ArmFault, Blocked, Lost
from wm_control.plants.feetech import registers as r
from wm_control.plants.feetech.bus import IDS, Bus, Reply, name
from wm_control.plants.feetech.checkup import FEEDBACK, FEEDBACK_SIZES, TOO_HOT, Checkup
from wm_control.plants.feetech.settings import Values
from wm_control.robots.calibration import GRIPPER
from wm_control.system import TICK

READ_SHARE = 0.7  # of a period, retries included
LONGEST_BLIND = 0.5  # s without a reading. No goal is sent meanwhile, so the arm stands still.
FASTEST = 12.0  # rad/s, beyond a falling arm's
CONFIRMATIONS = 3  # readings in a row, since one alone may be a glitch
LOW_VOLTAGE_READINGS = 50


def _field(reply: Reply, register: r.Register) -> int:
    return register.decode(reply.data, FEEDBACK)


class Feedback:
    def __init__(self, bus: Bus, checkup: Checkup, period: float, *, recovering: bool) -> None:
        self._bus, self._period = bus, period
        self._pause = float(np.median(checkup.round_trips)) * 1.3 + 0.002
        # A reply does not say what it answers. Its size does, so a late one is never mistaken.
        self._sizes = cycle(FEEDBACK_SIZES)
        self._ticks = dict(zip(IDS, checkup[r.POSITION].tolist(), strict=True))
        self._last_read = -np.inf
        self._misses, self._silent = 0, list[int]()  # periods in a row; servos in all of them
        self._streaks: Counter[tuple[str, int]] = Counter()
        self._excused = r.OVERLOAD_ERROR | r.CURRENT_ERROR if recovering else 0
        self._parking = recovering
        self.expected: Values | None = None  # the settings, while torque is on

    def read(self) -> Array | None:
        """Positions in ticks."""
        started, replies = time.monotonic(), dict[int, Reply]()
        while missing := [servo for servo in IDS if servo not in replies]:
            left = started + READ_SHARE * self._period - time.monotonic()
            if left < 0.001:
                self._miss(missing)
                return None
            # The first try waits as long as it can for a link that is only late. A retry is quick.
            timeout = min(self._pause, left) if replies else left
            size = next(self._sizes)
            answers = self._bus.sync_read(missing, FEEDBACK, size, timeout, self._pause)
            for servo, reply in answers.items():
                if self._plausible(servo, reply, started):
                    replies[servo] = reply
        if time.monotonic() - started > self._period:  # This process was held up meanwhile.
            return None
        self._misses, self._last_read = 0, started
        self._ticks = {servo: _field(replies[servo], r.POSITION) for servo in IDS}
        for servo in IDS if self.expected else ():
            self._check(servo, replies[servo])
        return np.array(list(self._ticks.values()))

    def _miss(self, missing: list[int]) -> None:
        self._silent = [i for i in missing if i in self._silent or not self._misses] or missing
        self._misses += 1
        if self._misses * self._period >= LONGEST_BLIND:
            who = "The bus" if len(self._silent) == len(IDS) else ", ".join(map(name, self._silent))
            state = " The arm is holding: then run `wm park`." if self.expected else ""
            raise Lost(
                f"{who} gave no good reply in {self._misses} periods ({self._bus.corrupt} corrupt "
                f"replies so far).\nCheck the cables and the power supply.{state}"
            )

    def _lasts(
        self, what: str, servo: int, condition: object, readings: int = CONFIRMATIONS
    ) -> bool:
        self._streaks[what, servo] = self._streaks[what, servo] + 1 if condition else 0
        return self._streaks[what, servo] >= readings

    def _plausible(self, servo: int, reply: Reply, now: float) -> bool:
        """One damaged reply in 256 passes the checksum."""
        ticks, before = _field(reply, r.POSITION), self._ticks[servo]
        if _field(reply, r.VOLTAGE) < 20 or not _field(reply, r.TEMPERATURE):
            return False  # A lost or added byte has shifted the fields.
        reach = min(FASTEST * (now - self._last_read + self._period) / TICK, 2048)
        impossible = not 0 <= ticks <= 4095 or abs(ticks - before) > reach
        if self._lasts("jump", servo, impossible, 2 * CONFIRMATIONS):
            raise Blocked(
                f"{name(servo)} jumped from {before} to {ticks} ticks: it wraps within its "
                "travel. Run lerobot-calibrate, starting with each joint at mid-travel."
            )
        return not impossible

    def _check(self, servo: int, reply: Reply) -> None:
        assert self.expected
        volts, heat = _field(reply, r.VOLTAGE) / 10, _field(reply, r.TEMPERATURE)
        forgot = _field(reply, r.ACCELERATION) != self.expected[r.ACCELERATION][servo]
        if self._lasts("reset", servo, forgot or not _field(reply, r.TORQUE), 2):
            raise Blocked(
                f"{name(servo)} has reset itself, as a dip in the supply makes it (now {volts} V). "
                "Check the power cable, or use a stronger supply."
            )
        # A gripper stalls on purpose.
        errors = reply.error & ~self._excused & ~(r.OVERLOAD_ERROR if servo == IDS[GRIPPER] else 0)
        for bit in (r.ENCODER_ERROR, r.CURRENT_ERROR, r.OVERLOAD_ERROR):
            if self._lasts(r.ERRORS[bit], servo, errors & bit, 2):
                duty = abs(_field(reply, r.LOAD)) / 10
                raise Blocked(f"{name(servo)}, at {duty:.0f}% duty, reports {r.ERRORS[bit]}.")
        hot = self._lasts("heat", servo, heat >= TOO_HOT or errors & r.HEAT_ERROR)
        starved = self._lasts("volts", servo, errors & r.VOLTAGE_ERROR, LOW_VOLTAGE_READINGS)
        if (hot or starved) and not self._parking:
            self._parking = True
            problem = f"is at {heat} °C. Let it cool" if hot else f"has {volts} V. Check the supply"
            raise ArmFault(f"{name(servo)} {problem}. The arm will park.")

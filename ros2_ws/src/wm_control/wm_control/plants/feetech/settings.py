"""The servo settings that a run changes, and putting them back.

None is saved to EEPROM. An arm that is left holding keeps ours, since changing its gains would
move it, so what was found is noted in the user's cache for whichever command releases it.
"""

import contextlib
import hashlib
import json
import os
from pathlib import Path

import numpy as np

from wm_control.plants.feetech import registers as r
from wm_control.plants.feetech.bus import Bus
from wm_control.plants.feetech.checkup import Checkup
from wm_control.robots.so101 import duty_limits
from wm_control.system import TICK, System

# In the order of writing. The lock keeps the rest out of EEPROM, and the acceleration's cap acts
# only once the acceleration is written.
CHANGED = (r.LOCK, r.P, r.D, r.I_GAIN, r.MAX_ACCELERATION, r.ACCELERATION, r.SPEED, r.DUTY_LIMIT)
Values = dict[r.Register, dict[int, int]]  # by register, then by servo


def wanted_settings(system: System, checkup: Checkup, volts: float) -> Values:
    servo = system.servo
    speed = servo.speed / TICK / np.where(checkup[r.PHASE] & r.SPEED_IN_TICKS, 1, 50)
    duty = np.minimum(1000 * duty_limits(system, volts), checkup[r.MAX_DUTY])
    values = 1, servo.p, servo.d, servo.i, servo.acceleration, servo.acceleration, speed, duty
    return {
        register: dict(zip(checkup.servos, np.full(6, value, int).tolist(), strict=True))
        for register, value in zip(CHANGED, values, strict=True)
    }


class FoundSettings:
    def __init__(self, checkup: Checkup) -> None:
        identity = str([checkup[x].tolist() for x in r.CALIBRATION])
        cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser()
        digest = hashlib.sha256(identity.encode()).hexdigest()[:16]
        self._note = cache / "wm_control" / f"{digest}.json"
        self._ids, self._rows = list(checkup.servos), [checkup[x].tolist() for x in CHANGED]
        with contextlib.suppress(OSError, ValueError, KeyError):
            note = json.loads(self._note.read_text())
            # Unless a power cycle has cleared ours since.
            if np.equal(note["speeds"], checkup[r.SPEED]).any():
                self._rows = note["found"]

    def remember(self, ours: Values) -> None:
        note = {"found": self._rows, "speeds": list(ours[r.SPEED].values())}
        with contextlib.suppress(OSError):
            self._note.parent.mkdir(parents=True, exist_ok=True)
            self._note.write_text(json.dumps(note))

    def restore(self, bus: Bus, leave_out: list[int]) -> None:
        """With the lock on until last."""
        rows = list(zip(CHANGED, self._rows, strict=True))
        for register, row in [(r.LOCK, [1] * len(self._ids)), *rows[1:], rows[0]]:
            values = {i: v for i, v in zip(self._ids, row, strict=True) if i not in leave_out}
            leave_out = leave_out + bus.put(register, values)
        if not leave_out:
            with contextlib.suppress(OSError):
                self._note.unlink()

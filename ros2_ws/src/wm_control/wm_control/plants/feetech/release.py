"""Turning torque off."""

import time

import numpy as np

from wm_control.plants.arm import Lost
from wm_control.plants.feetech import registers as r
from wm_control.plants.feetech.bus import IDS, PATIENT, Bus, name
from wm_control.plants.feetech.settings import FoundSettings

STEP, FADE_STEPS, STILL_STEPS, MOST_STEPS = 0.04, 10, 6, 250  # s; and so 0.4 s, 0.24 s and 10 s
STILL_TICKS = 2


def let_go(bus: Bus, duty_limits: dict[int, int], found: FoundSettings) -> None:
    """Fade the torque first. If nothing carries the arm, it sinks against its motors' drag."""
    recent = []
    for step in range(1, MOST_STEPS):
        share = max(1 - step / FADE_STEPS, 0) ** 2
        bus.sync_write(r.DUTY_LIMIT, {i: int(limit * share) for i, limit in duty_limits.items()})
        time.sleep(STEP)
        replies = bus.sync_read(list(duty_limits), r.POSITION.address, 4, PATIENT).values()
        if len(replies) == len(duty_limits):
            recent.append([r.POSITION.decode(reply.data, r.POSITION.address) for reply in replies])
        has_faded = step >= FADE_STEPS + STILL_STEPS
        if has_faded and recent and np.ptp(recent[-STILL_STEPS:], axis=0).max() <= STILL_TICKS:
            break
    # On every servo, whatever any of them reports. No goal may follow: it turns torque on.
    still_on = bus.put(r.TORQUE, dict.fromkeys(IDS, 0))
    found.restore(bus, still_on)
    if still_on:
        names = ", ".join(map(name, still_on))
        raise Lost(
            f"{names} did not confirm that torque is off. Support the arm and pull its power."
        )

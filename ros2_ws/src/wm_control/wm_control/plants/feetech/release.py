"""Turning torque off."""

import time

import numpy as np

from wm_control.plants.arm import Lost
from wm_control.plants.feetech import registers as r
from wm_control.plants.feetech.bus import PATIENT, Bus
from wm_control.plants.feetech.checkup import IDS, Checkup, name
from wm_control.plants.feetech.settings import FoundSettings

FADE_STEPS, STEP, LONGEST = 40, 0.05, 200  # the fade takes 2 s, and sinking at most 10 s


def torque_off(bus: Bus, found: FoundSettings) -> None:
    """On every servo, whatever any of them reports. No goal may follow: it turns torque on."""
    still_on = bus.put(r.TORQUE, dict.fromkeys(IDS, 0))
    if still_on:
        names = ", ".join(map(name, still_on))
        raise Lost(
            f"{names} did not confirm that torque is off. Support the arm and pull its power."
        )
    found.restore(bus)


def let_down(bus: Bus, checkup: Checkup) -> None:
    """Fade the torque, so that the arm sinks against its motors' drag; then turn it off."""
    found, limits, recent = FoundSettings(checkup), checkup[r.DUTY_LIMIT], []
    for step in range(1, LONGEST if checkup[r.TORQUE].any() else 0):
        faded = (limits * max(1 - step / FADE_STEPS, 0) ** 2).astype(int)
        bus.sync_write(r.DUTY_LIMIT, dict(zip(checkup.servos, faded.tolist(), strict=True)))
        time.sleep(STEP)
        replies = bus.sync_read(list(checkup.servos), r.POSITION.address, 4, PATIENT).values()
        if len(replies) == len(checkup.servos):
            recent.append([r.POSITION.decode(reply.data, r.POSITION.address) for reply in replies])
        if step > FADE_STEPS and recent and np.ptp(recent[-6:], axis=0).max() <= 2:
            break
    torque_off(bus, found)

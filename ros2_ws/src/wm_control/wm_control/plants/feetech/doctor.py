"""A checkup in words, and the angles live."""

import time
from collections.abc import Iterator

import numpy as np

from wm_control.plants.feetech import registers as r
from wm_control.plants.feetech.bus import IDS, PATIENT, Bus, name
from wm_control.plants.feetech.checkup import Checkup
from wm_control.robots.calibration import JOINTS, Calibration

BY_HAND = """
With the arm limp, move it by hand. Ctrl-C ends this.
Zero: upper arm upright, forearm and gripper level and straight ahead, moving jaw on top. Each
angle should then be within 5° of 0; if not, run lerobot-calibrate and sweep from stop to stop.
Signs: from there, the angle grows when shoulder_pan turns clockwise seen from above; when
shoulder_lift, elbow_flex or wrist_flex lowers the gripper; when wrist_roll turns anticlockwise seen
from the base; and when the gripper opens. If one shrinks, that joint is assembled backwards.
""" + "".join(f"{joint:>14}" for joint in JOINTS)
HEADER = f"{'':22} firmware     V  °C torque mode   P errors  ticks   angle"


def describe(checkup: Checkup) -> str:
    lines = [HEADER, *(_row(checkup, index) for index in range(len(checkup.servos)))]
    if checkup.round_trips:
        typical, worst = np.percentile(checkup.round_trips, [50, 100]) * 1e3
        lines.append(
            f"Bus latency: {typical:.1f} ms a reading, {worst:.1f} at worst. "
            f"This machine can hold {checkup.highest_rate:.0f} Hz."
        )
    if checkup.calibration:
        lines.append(f"Calibration: {checkup.calibration_file}, which matches the servos.")
        if not checkup.calibration.roll_is_swept:
            lines.append(
                "wrist_roll was not swept, so it will stay within 0.8 rad of where it starts."
            )
    if checkup[r.TORQUE].any():
        lines.append("Torque is on. `wm park` takes the arm to rest and releases it.")
    return "\n".join(lines + ([f"Problem: {f}" for f in checkup.findings] or ["No problem found."]))


def _row(checkup: Checkup, i: int) -> str:
    servo, reply = list(checkup.servos.items())[i]
    shown = r.VOLTAGE, r.TEMPERATURE, r.TORQUE, r.MODE, r.P, r.POSITION
    tenths, heat, on, mode, p, ticks = (checkup[register][i] for register in shown)
    row = (
        f"{name(servo):22}{checkup.firmware[i]:>9}{tenths / 10:6.1f}{heat:4}"
        f"{'on' if on else 'off':>7}{mode:5}{p:4}{reply.error:#7x}{ticks:7}"
    )
    if checkup.calibration:
        row += f"{np.degrees(checkup.calibration.radians(checkup[r.POSITION])[i]):7.1f}°"
    return row


def live_angles(bus: Bus, calibration: Calibration) -> Iterator[str]:
    while True:
        replies = bus.sync_read(IDS, r.POSITION.address, 4, PATIENT)
        if len(replies) == len(IDS):
            ticks = np.array([r.POSITION.decode(replies[i].data, r.POSITION.address) for i in IDS])
            yield "".join(f"{angle:13.1f}°" for angle in np.degrees(calibration.radians(ticks)))
        time.sleep(0.1)

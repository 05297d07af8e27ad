"""What can be learned of an arm without moving it, and what is wrong with it."""

import time
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from wm_control.arrays import Array
from wm_control.errors import Fault, InputError
from wm_control.plants.feetech import registers as r
from wm_control.plants.feetech.bus import IDS, PATIENT, Bus, Reply, name
from wm_control.plants.feetech.matching import check_within_sweep, find_calibration
from wm_control.robots.calibration import (
    GRIPPER,
    Calibration,
)

FEEDBACK, FEEDBACK_SIZES = r.TORQUE.address, range(24, 32)  # from torque to temperature, or further
TOO_HOT, TOO_HOT_TO_START = 60, 55  # °C
BUS_SHARE = 0.5  # of a period that a reading may take
SEAM = 100  # ticks to keep from where readings wrap
TRIALS = 16


@dataclass
class Checkup:
    servos: dict[int, Reply] = field(default_factory=dict)  # each one's whole table
    findings: list[Exception] = field(default_factory=list)  # any of which forbids a run
    calibration: Calibration | None = None
    calibration_file: Path | None = None
    round_trips: list[float] = field(default_factory=list)  # s, of reading all feedback

    def __getitem__(self, register: r.Register) -> Array:
        return np.array([register.decode(reply.data) for reply in self.servos.values()])

    @property
    def firmware(self) -> list[str]:
        versions = zip(self[r.FIRMWARE_MAJOR], self[r.FIRMWARE_MINOR], strict=True)
        return [f"{major}.{minor}" for major, minor in versions]

    @property
    def highest_rate(self) -> float:
        """Hz that this bus and this machine can hold."""
        return BUS_SHARE / float(np.median(self.round_trips))


def examine(bus: Bus, period: float, calibration: str, *, recovering: bool = False) -> Checkup:
    """`recovering` excuses heat and overload, since a hot or overloaded arm must still park."""
    checkup, garbled = Checkup(), []
    for servo in IDS:
        reply, heard = bus.read(servo, 0, r.TABLE_SIZE)
        if reply:
            checkup.servos[servo] = reply
        elif heard:
            garbled.append(servo)
    if silent := [servo for servo in IDS if servo not in checkup.servos]:
        checkup.findings.append(Fault(_why_silent(silent, garbled)))
    for servo, reply in checkup.servos.items():
        if problem := _servo_problem(servo, reply, recovering):
            checkup.findings.append(Fault(f"{name(servo)} {problem}."))
    if not silent:
        _time_the_bus(bus, checkup, period)
        try:
            held = np.column_stack([checkup[register] for register in r.CALIBRATION])
            checkup.calibration_file, checkup.calibration = find_calibration(held, calibration)
            check_within_sweep(checkup.calibration_file, checkup.calibration, checkup[r.POSITION])
        except InputError as error:
            checkup.findings.append(error)
    return checkup


def _why_silent(silent: list[int], garbled: list[int]) -> str:
    if garbled:
        others = "".join(f", and {name(servo)} none" for servo in silent if servo not in garbled)
        return (
            f"{name(garbled[0])} gives garbled replies{others}: two servos may share an id. "
            "Set the ids with lerobot-setup-motors."
        )
    if len(silent) == len(IDS):
        return "No servo answers. Plug in the arm's power supply, and check the board's jumpers."
    if len(silent) > 1 and silent == list(IDS[silent[0] - 1 :]):
        return f"No servo answers from {name(silent[0])} on. Reseat the cable that leads into it."
    return (
        f"{', '.join(map(name, silent))} does not answer. Reseat its cable; if the servo is new, "
        "set its id with lerobot-setup-motors."
    )


def _servo_problem(servo: int, reply: Reply, recovering: bool) -> str | None:
    def get(register: r.Register) -> int:
        return register.decode(reply.data)

    volts, low, high = get(r.VOLTAGE) / 10, get(r.MIN_VOLTAGE) / 10, get(r.MAX_VOLTAGE) / 10
    if get(r.MODEL) != r.STS3215:
        return f"is model {get(r.MODEL)}, not an STS3215 ({r.STS3215}). Check the port"
    if reply.error & r.VOLTAGE_ERROR or not low <= volts <= high:
        return f"has {volts} V, and allows {low} to {high} V. Use the supply made for this kit"
    if get(r.MODE):
        return f"is in mode {get(r.MODE)}, not 0 (position). Connect once with LeRobot to reset it"
    if not SEAM <= get(r.POSITION) <= 4095 - SEAM:
        return (
            f"reads {get(r.POSITION)} ticks, at or past the ends of 0 to 4095 "
            f"(Phase is {get(r.PHASE)}). "
            "Turn it to mid-travel and power-cycle the arm; if that fails, run lerobot-calibrate"
        )
    errors = reply.error & ~(r.OVERLOAD_ERROR if servo == IDS[GRIPPER] else 0)
    for bit, meaning in r.ERRORS.items():
        if errors & bit and (bit == r.ENCODER_ERROR or not recovering):
            return f"reports {meaning}"
    if get(r.TEMPERATURE) >= TOO_HOT_TO_START and not recovering:
        return f"is at {get(r.TEMPERATURE)} °C. Let it cool below {TOO_HOT_TO_START} °C"
    return None


def _time_the_bus(bus: Bus, checkup: Checkup, period: float) -> None:
    answered = dict.fromkeys(IDS, 0)
    for trial in range(TRIALS):
        started = time.monotonic()
        replies = bus.sync_read(IDS, FEEDBACK, FEEDBACK_SIZES[trial % len(FEEDBACK_SIZES)], PATIENT)
        if IDS[-1] in replies:
            checkup.round_trips.append(time.monotonic() - started)
        answered |= {servo: answered[servo] + 1 for servo in replies}
    worst = min(IDS, key=answered.__getitem__)
    if answered[worst] < TRIALS / 2:
        versions = checkup.firmware
        version, commonest = versions[worst - 1], max(versions, key=versions.count)
        is_old = version == "3.9" or version != commonest
        cure = "Update it to 3.10 with Feetech's FD tool" if is_old else "Reseat the cables"
        problem = f"answered {answered[worst]} of {TRIALS} sync reads, with firmware {version}"
        checkup.findings.append(Fault(f"{name(worst)} {problem}. {cure}."))
    elif checkup.highest_rate < 1 / period:
        checkup.findings.append(
            Fault(
                f"A reading takes {np.median(checkup.round_trips) * 1e3:.0f} ms, which allows "
                f"{checkup.highest_rate:.0f} Hz, not {1 / period:.0f}. Use a direct USB adapter "
                "with no hub or bridge, or a longer `period`."
            )
        )

"""One servo's firmware, less its control loop: the control table and the protections."""

from dataclasses import dataclass

import numpy as np

from wm_sim.servo import ACCELERATION_UNIT, TICK

# name: (address, bytes, sign bit, factory value)
TABLE = {
    "major": (0, 1, 0, 3),
    "minor": (1, 1, 0, 10),
    "model": (3, 2, 0, 777),
    "id": (5, 1, 0, 1),
    "baud": (6, 1, 0, 0),
    "answers_writes": (8, 1, 0, 1),
    "lowest": (9, 2, 0, 0),
    "highest": (11, 2, 0, 4095),
    "hottest": (13, 1, 0, 70),
    "most_volts": (14, 1, 0, 80),
    "least_volts": (15, 1, 0, 40),
    "most_duty": (16, 2, 0, 1000),
    "phase": (18, 1, 0, 12),
    "unloading": (19, 1, 0, 44),
    "p": (21, 1, 0, 32),
    "d": (22, 1, 0, 32),
    "startup": (24, 2, 0, 16),
    "dead_zone": (26, 1, 0, 1),
    "dead_zone_ccw": (27, 1, 0, 1),
    "offset": (31, 2, 11, 0),
    "mode": (33, 1, 0, 0),
    "protective_duty": (34, 1, 0, 20),
    "protection_time": (35, 1, 0, 200),
    "overload_duty": (36, 1, 0, 80),
    "torque": (40, 1, 0, 0),
    "acceleration": (41, 1, 0, 0),
    "goal": (42, 2, 15, 0),
    "speed": (46, 2, 15, 0),
    "duty_limit": (48, 2, 0, 0),
    "lock": (55, 1, 0, 1),
    "position": (56, 2, 15, 0),
    "velocity": (58, 2, 15, 0),
    "load": (60, 2, 10, 0),
    "volts": (62, 1, 0, 0),
    "temperature": (63, 1, 0, 30),
    "pending": (64, 1, 0, 0),
    "status": (65, 1, 0, 0),
    "moving": (66, 1, 0, 0),
    "current": (69, 2, 15, 0),
    "most_acceleration": (85, 1, 0, 50),
}
RAM, READ_ONLY = range(40, 80), {*range(5), *range(56, 73)}
BAD_VOLTAGE, TOO_HOT, OVERLOADED = 0x01, 0x04, 0x20


@dataclass
class Firmware:
    """Where sources disagree on how the real one behaves."""

    goal_turns_torque_on: bool = True
    chases_old_goal: bool = False  # when torque is turned on
    overload_latches: bool = False  # until torque is turned off
    overload_duty_is_after: bool = False  # register 36 is the duty after an overload, not before


class Sts3215:
    def __init__(self, loop: np.void, firmware: Firmware, zero: int, saved: dict[str, int]) -> None:
        """`loop` is this servo's record in the twin, and `zero` its reading at angle 0."""
        self.loop, self.firmware, self.memory = loop, firmware, bytearray(256)
        for name, (*_, value) in TABLE.items():
            self[name] = saved.get(name, value)
        self.eeprom = self.memory.copy()
        self.encoder_zero = zero + self["offset"]
        self.heat = 30.0  # °C
        self.stuck_errors = self.misreading = 0
        self.deferred = b""
        self._recent: list[int] = []  # positions over the last 20 ms
        self._strain = (0.0, 0)  # s at high duty, and the position at which that began
        self.power_up()

    def __getitem__(self, name: str) -> int:
        address, size, sign, _ = TABLE[name]
        raw = int.from_bytes(self.memory[address : address + size], "little")
        return -(raw ^ 1 << sign) if sign and raw & 1 << sign else raw

    def __setitem__(self, name: str, value: int) -> None:
        address, size, sign, _ = TABLE[name]
        raw = abs(value) | (value < 0) << sign
        self.memory[address : address + size] = raw.to_bytes(size, "little")

    def power_up(self) -> None:
        self.memory[:] = self.eeprom
        self["duty_limit"] = self["most_duty"]
        self._overloaded = self._goal_is_fresh = False
        self._set_ramp()
        self._configure()

    def write(self, address: int, data: bytes) -> None:
        written, was_on = range(address, min(address + len(data), 256)), self["torque"] == 1
        for place in set(written) - READ_ONLY:
            self.memory[place] = data[place - address]
            if place not in RAM and not self["lock"]:
                self.eeprom[place] = data[place - address]
        if TABLE["acceleration"][0] in written:
            self._set_ramp()
        if self["torque"] == 128:  # "This pose is the middle."
            self["offset"], self["torque"] = (self["offset"] + self["position"]) % 4096 - 2048, 0
        new_goal = TABLE["goal"][0] in written
        if new_goal and self.firmware.goal_turns_torque_on and not self["mode"]:
            self["torque"] = 1
        if new_goal or (self["torque"] == 1 and not was_on and self.firmware.chases_old_goal):
            limits = (self["lowest"], self["highest"]) if self["highest"] else (-32767, 32767)
            goal = min(max(self["goal"], limits[0]), limits[1])
            self.loop["goal"] = (goal + self["offset"] - self.encoder_zero) * TICK
        elif self["torque"] == 1 and not was_on and not self._goal_is_fresh:
            self.loop["goal"] = self.loop["ramp"]
        self._goal_is_fresh = new_goal
        self._configure()

    def sense(self, angle: float, seconds: float) -> None:
        """Update the readings and the protections, `seconds` after the last time."""
        ticks = round(angle / TICK) + self.encoder_zero - self["offset"] + self.misreading
        self._recent = [*self._recent[-max(round(0.02 / seconds), 1) :], ticks]
        duty = float(self.loop["duty"])
        self["position"] = ticks if self["phase"] & 0x10 else ticks % 4096
        self["velocity"] = min(max(50 * (ticks - self._recent[0]), -32767), 32767)
        self["moving"], self["load"] = ticks != self._recent[0], round(1000 * duty)
        self["volts"], self["temperature"] = round(10 * self.loop["volts"]), round(self.heat)
        self["current"] = round(self.amperes / 0.0065)

        threshold = 80 if self.firmware.overload_duty_is_after else self["overload_duty"]
        lasted, since = self._strain
        straining = abs(duty) * 100 > threshold and abs(ticks - since) <= 50
        self._strain = (lasted + seconds, since) if straining else (0.0, ticks)
        demand = abs(self.loop["errors"][-1]) * self["p"] / 40  # %
        if self._strain[0] > self["protection_time"] / 100:
            self._overloaded = True
        elif not self["torque"] or (demand < threshold and not self.firmware.overload_latches):
            self._overloaded = False
        hot = self.heat > self["hottest"] - (5 if self["status"] & TOO_HOT else 0)
        powered = self["least_volts"] <= self["volts"] <= self["most_volts"]
        status = OVERLOADED * self._overloaded | TOO_HOT * hot | BAD_VOLTAGE * (not powered)
        status |= self.stuck_errors
        if status != self["status"]:
            self["status"] = status
            self._configure()

    @property
    def amperes(self) -> float:
        """Drawn from the supply, as if stalled."""
        return float(self.loop["duty"] ** 2 * self.loop["volts"] / self.loop["resistance"])

    def _set_ramp(self) -> None:
        units = min(self["acceleration"] or 50, self["most_acceleration"])
        self.loop["acceleration"] = units * ACCELERATION_UNIT or 1e5

    def _configure(self) -> None:
        loop, speed = self.loop, abs(self["speed"]) * (1 if self["phase"] & 0x04 else 50)
        if not speed and self["phase"] & 0x08:
            speed = 3400
        limit = self["duty_limit"] / 1000
        if self._overloaded:
            after = "overload_duty" if self.firmware.overload_duty_is_after else "protective_duty"
            limit = min(limit, self[after] / 100)
        loop["enabled"] = self["torque"] == 1 and not self["mode"]
        loop["p"], loop["d"], loop["startup_duty"] = self["p"], self["d"], self["startup"] / 1000
        loop["speed"] = min(speed, 3400) * TICK
        loop["duty_limit"] = 0 if self["status"] & TOO_HOT else limit

"""The STS3215's control table, as far as we use it."""

from typing import NamedTuple


class Register(NamedTuple):
    address: int
    size: int = 1  # bytes, low first
    sign_bit: int | None = None  # Negative values are sign and magnitude, not two's complement.

    def decode(self, data: bytes, first: int = 0) -> int:
        """From a block of the table that starts at address `first`."""
        value = int.from_bytes(data[self.address - first :][: self.size], "little")
        if self.sign_bit and value >> self.sign_bit & 1:
            return -(value & ~(1 << self.sign_bit))
        return value

    def encode(self, value: int) -> bytes:
        if self.sign_bit and value < 0:
            value = -value | 1 << self.sign_bit
        return int(value).to_bytes(self.size, "little")


FIRMWARE_MAJOR, FIRMWARE_MINOR, MODEL = Register(0), Register(1), Register(3, 2)
MIN_POSITION, MAX_POSITION, OFFSET = Register(9, 2), Register(11, 2), Register(31, 2, 11)
MAX_VOLTAGE, MIN_VOLTAGE, MAX_DUTY = Register(14), Register(15), Register(16, 2)
PHASE, P, D, I_GAIN, MODE = Register(18), Register(21), Register(22), Register(23), Register(33)
TORQUE, ACCELERATION, GOAL = Register(40), Register(41), Register(42, 2, 15)
SPEED, DUTY_LIMIT, LOCK = Register(46, 2, 15), Register(48, 2), Register(55)
POSITION, LOAD = Register(56, 2, 15), Register(60, 2, 10)
VOLTAGE, TEMPERATURE, MAX_ACCELERATION = Register(62), Register(63), Register(85)

CALIBRATION = OFFSET, MIN_POSITION, MAX_POSITION
TABLE_SIZE = 87
STS3215 = 777
SPEED_IN_TICKS = 0x04  # in PHASE; where it is clear, the unit is 50 ticks/s

VOLTAGE_ERROR, ENCODER_ERROR, HEAT_ERROR = 0x01, 0x02, 0x04
CURRENT_ERROR, OVERLOAD_ERROR = 0x08, 0x20
ERRORS = {
    ENCODER_ERROR: "an encoder error. Power-cycle the arm; if it stays, replace the servo",
    HEAT_ERROR: "overheating. Let it cool for ten minutes",
    CURRENT_ERROR: "too much current. Free the joint or lighten the load, then power-cycle the arm",
    OVERLOAD_ERROR: "an overload. Free the joint or lighten the load, then power-cycle the arm",
}

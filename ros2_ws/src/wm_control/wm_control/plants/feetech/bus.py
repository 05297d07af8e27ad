"""Exchanges on the servo bus, through feetech-servo-sdk's packets and around its traps."""

import errno
import select
import termios
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import scservo_sdk as sdk
import serial

from wm_control.errors import InputError
from wm_control.plants.arm import Lost
from wm_control.plants.feetech.registers import Register
from wm_control.robots.calibration import JOINTS

IDS = tuple(range(1, len(JOINTS) + 1))
BAUD = 1_000_000
PATIENT = 0.12  # s for a reply when no loop is running, enough for the slowest known bridge


def name(servo: int) -> str:
    return f"{JOINTS[servo - 1]} (id {servo})"


class Reply(NamedTuple):
    error: int  # the servo's state; the data is good all the same
    data: bytes


class _Port(sdk.PortHandler):
    """Locked, with our deadline on the monotonic clock, and asleep while it waits."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.ser = serial.Serial(path, BAUD, timeout=0, write_timeout=PATIENT, exclusive=True)
        self.deadline = self.latest = 0.0  # for the next byte; for the whole exchange
        self.pause = PATIENT  # s of quiet, once something has come, after which no more will
        self.heard, self._unread = 0, b""

    def clearPort(self) -> None:
        # The SDK's own waits for output without limit, and leaves old replies to be misread.
        self.ser.reset_input_buffer()
        self._unread = b""

    def readPort(self, length: int) -> bytes:
        patience = max(self.deadline - time.monotonic(), 0)
        if not self._unread and select.select([self.ser], [], [], patience)[0]:
            self._unread = self.ser.read(4096)
            self.heard += len(self._unread)
            self.deadline = min(self.latest, time.monotonic() + self.pause)
        data, self._unread = self._unread[:length], self._unread[length:]
        return data

    def isPacketTimeout(self) -> bool:
        return not self._unread and time.monotonic() > self.deadline


class Bus:
    def __init__(self, path: str) -> None:
        self.path, self._packets = path, sdk.PacketHandler(0)
        self.corrupt = 0  # replies so far
        try:
            self._port = _Port(path)
        except (OSError, termios.error) as error:
            causes = {
                errno.EAGAIN: "Another program is using it. Stop that one first.",
                errno.EACCES: "Permission denied. Join the `dialout` group, and log in again.",
                errno.ENOENT: "No such device. Plug the arm in; lerobot-find-port names it.",
            }
            cause = causes.get(error.args[0], f"It cannot be opened as a serial port ({error}).")
            raise InputError(f"{path}: {cause}") from error

    def close(self) -> None:
        self._port.ser.close()

    def read(self, servo: int, address: int, size: int) -> tuple[Reply | None, bool]:
        """One servo alone, with retries; and whether anything but an echo came back."""
        heard = False
        for _ in range(3):
            with self._exchange(PATIENT):
                self._port.heard = 0
                self._packets.readTx(self._port, servo, address, size)
                if reply := self._replies([servo], size).get(servo):
                    return reply, True
                heard |= self._port.heard > 8
        return None, heard

    def sync_read(
        self, ids: Sequence[int], address: int, size: int, timeout: float, pause: float = PATIENT
    ) -> dict[int, Reply]:
        """The replies that came in time. Only their size ties them to this request."""
        with self._exchange(timeout, pause):
            self._packets.syncReadTx(self._port, address, size, list(ids), len(ids))
            return self._replies(ids, size)

    def sync_write(self, register: Register, values: Mapping[int, int]) -> None:
        """Nothing acknowledges it, so read back whatever must have arrived."""
        data = [byte for i, value in values.items() for byte in (i, *register.encode(value))]
        address, size, _ = register
        with self._exchange(0):
            self._packets.syncWriteTxOnly(self._port, address, size, data, len(data))

    def put(self, register: Register, values: Mapping[int, int]) -> list[int]:
        """Write until it reads back. Returns the servos on which it never did."""
        for attempt in range(5):
            if values:
                self.sync_write(register, values)
                # Never 2 bytes, which an echo of a request would pass for; and not twice the same.
                size = 3 + attempt % 2
                first = register.address + register.size - size
                replies = self.sync_read(list(values), first, size, PATIENT / 4 * (attempt + 1))
                read = {i: register.decode(reply.data, first) for i, reply in replies.items()}
                values = {i: value for i, value in values.items() if read.get(i) != value}
        return list(values)

    def _replies(self, ids: Sequence[int], size: int) -> dict[int, Reply]:
        # Not GroupSyncRead, which drops error bytes and serves old values after a failure.
        replies: dict[int, Reply] = {}
        while ids[-1] not in replies:
            packet, result = self._packets.rxPacket(self._port)
            self.corrupt += result == sdk.COMM_RX_CORRUPT
            if result == sdk.COMM_SUCCESS and packet[2] in ids and packet[3] == size + 2:
                replies[packet[2]] = Reply(packet[4], bytes(packet[5 : 5 + size]))
            elif self._port.isPacketTimeout():
                break
        return replies

    @contextmanager
    def _exchange(self, timeout: float, pause: float = PATIENT) -> Iterator[None]:
        self._port.deadline = self._port.latest = time.monotonic() + timeout
        self._port.pause = pause
        try:
            yield
        except (OSError, termios.error) as error:  # SerialException is an OSError.
            raise Lost(
                f"{self.path} has gone: is the USB cable out? The arm may still be powered and "
                "holding.\nPlug it in again, then run `wm park`."
            ) from error
        finally:
            self._port.is_using = False

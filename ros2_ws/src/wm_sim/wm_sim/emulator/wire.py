"""The bus: requests in, replies out at the time that the wire would deliver them."""

from dataclasses import dataclass, field

import numpy as np

from wm_sim.emulator.sts3215 import TABLE, Sts3215

PING, READ, WRITE, DEFERRED_WRITE, ACTION, SYNC_READ, SYNC_WRITE = 1, 2, 3, 4, 5, 0x82, 0x83
EVERYONE = 0xFE
BYTE_TIME = 1e-5  # s, at 1 Mbaud


@dataclass
class Impairments:
    loss: float = 0.0  # share of replies
    corruption: float = 0.0  # share of replies, each with a byte flipped, dropped or inserted
    corruption_under_load: float = 0.0  # more of that, for each unit of total duty
    latency: float = 0.0003  # s
    jitter: float = 0.0  # s, at most
    echo: bool = False
    # Servo: requests for which it is yet silent, garbled, or late.
    silent: dict[int, float] = field(default_factory=dict)
    garbled: dict[int, float] = field(default_factory=dict)
    late: dict[int, float] = field(default_factory=dict)
    garbles_sync_reads: set[int] = field(default_factory=set)


def packet(servo: int, code: int, body: bytes) -> bytes:
    inner = bytes([servo, len(body) + 2, code]) + body
    return b"\xff\xff" + inner + bytes([~sum(inner) & 0xFF])


class Wire:
    def __init__(self, servos: list[Sts3215], rng: np.random.Generator) -> None:
        self.servos, self.impairments, self._rng = servos, Impairments(), rng
        self.goals_written = 0
        self._received = b""

    def receive(self, data: bytes) -> list[tuple[float, bytes]]:
        """What goes back, and how many seconds from now."""
        self._received += data
        out = [(0.0, data)] if self.impairments.echo else []
        while (start := self._received.find(b"\xff\xff")) >= 0:
            rest = self._received = self._received[start:]
            if len(rest) < 4 or len(rest) < (size := rest[3] + 4):
                break
            valid = size >= 6 and rest[:size] == packet(rest[2], rest[4], rest[5 : size - 1])
            self._received = rest[size if valid else 1 :]
            if valid:
                target, code, body = rest[2], rest[4], rest[5 : size - 1]
                out += self._deliver(size, code, self._execute(target, code, body))
        return out

    def _listeners(self, target: int) -> list[Sts3215]:
        return [s for s in self.servos if target in (s["id"], EVERYONE) and not s["baud"]]

    def _execute(self, target: int, code: int, body: bytes) -> list[list[tuple[Sts3215, bytes]]]:
        """For each slot of the answer, who speaks in it and what they say."""
        if code in (READ, SYNC_READ) and len(body) >= 2:
            slots = body[2:] if code == SYNC_READ else [target] * (target != EVERYONE)
            span = slice(body[0], body[0] + body[1])
            return [[(s, bytes(s.memory[span])) for s in self._listeners(i)] for i in slots]
        if code == SYNC_WRITE and len(body) >= 2:
            self.goals_written += body[0] == TABLE["goal"][0]
            for at in range(2, len(body) - body[1], body[1] + 1):
                for servo in self._listeners(body[at]):
                    servo.write(body[0], body[at + 1 : at + 1 + body[1]])
            return []
        listeners = self._listeners(target)
        for servo in listeners:
            if code == DEFERRED_WRITE:
                servo.deferred, servo["pending"] = body, 1
            elif order := {WRITE: body, ACTION: servo.deferred}.get(code):
                servo.deferred, servo["pending"] = b"", 0
                servo.write(order[0], order[1:])
        acknowledged = code in (WRITE, DEFERRED_WRITE, ACTION) and target != EVERYONE
        speakers = [s for s in listeners if code == PING or (acknowledged and s["answers_writes"])]
        return [[(servo, b"") for servo in speakers]]

    def _deliver(self, request: int, code: int, slots: list) -> list[tuple[float, bytes]]:
        faults, rng, out = self.impairments, self._rng, []
        load = sum(abs(servo.loop["duty"]) for servo in self.servos)
        corruption = faults.corruption + faults.corruption_under_load * load
        when = faults.latency + rng.random() * faults.jitter + request * BYTE_TIME
        for speakers in filter(None, slots):
            replies = [packet(servo["id"], servo["status"], body) for servo, body in speakers]
            reply, servo = replies[0], speakers[0][0]["id"]
            for other in replies[1:]:  # The line is open-drain, and no two start at the same time.
                reply = bytes(a & b for a, b in zip(reply + b"\xff", b"\xff" + other, strict=True))
            when += len(reply) * BYTE_TIME
            if _spend(faults.silent, servo) or rng.random() < faults.loss:
                continue
            old_firmware = code == SYNC_READ and servo in faults.garbles_sync_reads
            if _spend(faults.garbled, servo) or old_firmware or rng.random() < corruption:
                reply = _corrupted(reply, rng)
            out.append((when + 0.021 * _spend(faults.late, servo), reply))
        return out


def _corrupted(reply: bytes, rng: np.random.Generator) -> bytes:
    """With one byte flipped, dropped or inserted."""
    at, noise = rng.integers(len(reply)), rng.integers(1, 256)
    flipped, inserted = bytes([reply[at] ^ noise]), bytes([noise, reply[at]])
    return reply[:at] + (flipped, b"", inserted)[rng.integers(3)] + reply[at + 1 :]


def _spend(counts: dict[int, float], servo: int) -> bool:
    counts[servo] = counts.get(servo, 0) - 1
    return counts[servo] >= 0

"""Things to do to the emulated arm, each one line of text: a name, then its arguments."""

import inspect
import json
from collections.abc import Callable

import numpy as np

from wm_sim.emulator.bench import Bench
from wm_sim.emulator.sts3215 import TABLE, Sts3215
from wm_sim.servo import TICK

FAULTS: dict[str, Callable[..., object]] = {}


def fault(function: Callable[..., object]) -> Callable[..., object]:
    FAULTS[function.__name__] = function
    return function


def inject(bench: Bench, line: str) -> str:
    """Returns the answer, as one line. Raises ValueError for a line that makes no sense."""
    name, *words = line.split() or ["report"]
    if name not in FAULTS:
        raise ValueError(f"Unknown fault {name!r}. Choose from: {', '.join(FAULTS)}.")
    parameters = list(inspect.signature(FAULTS[name]).parameters.values())[1:]
    try:
        if len(words) > len(parameters):
            raise TypeError
        values = [p.annotation(word) for p, word in zip(parameters, words, strict=False)]
        return json.dumps(FAULTS[name](bench, *values) or "ok")
    except (TypeError, ValueError, LookupError, OverflowError) as error:
        raise ValueError(f"Cannot do {line.strip()!r}. Write: {usage(name)}") from error


def usage(name: str) -> str:
    arguments = list(inspect.signature(FAULTS[name]).parameters)[1:]
    return f"{' '.join([name, *map(str.upper, arguments)])}: {FAULTS[name].__doc__}"


def _ids(servo: int) -> list[int]:
    return [servo] if servo else [1, 2, 3, 4, 5, 6]


def _servo(bench: Bench, servo: int) -> Sts3215:
    return dict(enumerate(bench.servos, 1))[servo]


@fault
def report(bench: Bench) -> dict:
    """print the arm's true state, and the worst that has happened to it"""
    return bench.report()


@fault
def silence(bench: Bench, servo: int, replies: float = np.inf) -> None:
    """drop a servo's next replies (servo 0 is all of them)"""
    bench.wire.impairments.silent |= dict.fromkeys(_ids(servo), replies)


@fault
def garble(bench: Bench, servo: int, replies: float = np.inf) -> None:
    """corrupt a burst of a servo's replies"""
    bench.wire.impairments.garbled |= dict.fromkeys(_ids(servo), replies)


@fault
def late(bench: Bench, servo: int, replies: float = np.inf) -> None:
    """deliver a servo's next replies a period late"""
    bench.wire.impairments.late |= dict.fromkeys(_ids(servo), replies)


@fault
def noise(bench: Bench, loss: float, corruption: float, under_load: float = 0.0) -> None:
    """lose and corrupt these shares of all replies"""
    wire = bench.wire.impairments
    wire.loss, wire.corruption, wire.corruption_under_load = loss, corruption, under_load


@fault
def latency(bench: Bench, ms: float, jitter_ms: float = 0.0) -> None:
    """slow the USB link"""
    bench.wire.impairments.latency, bench.wire.impairments.jitter = ms / 1e3, jitter_ms / 1e3


@fault
def echo(bench: Bench) -> None:
    """make the adapter echo each request"""
    bench.wire.impairments.echo = True


@fault
def unplug(bench: Bench) -> None:
    """pull the USB cable"""
    bench.plugged_in = False


@fault
def old_firmware(bench: Bench, servo: int) -> None:
    """version 3.9, which garbles sync reads"""
    register(bench, servo, "minor", 9)
    bench.wire.impairments.garbles_sync_reads.add(servo)


@fault
def firmware(bench: Bench, behaviour: str, on: int) -> None:
    """set goal_turns_torque_on, chases_old_goal, overload_latches or overload_duty_is_after"""
    setattr(bench.firmware, {name: name for name in vars(bench.firmware)}[behaviour], bool(on))


@fault
def register(bench: Bench, servo: int, name: str, value: int) -> None:
    """write a register, such as id, phase, mode, offset, p, goal, torque or lock"""
    for each in (_servo(bench, i) for i in _ids(servo)):
        address, size, *_ = TABLE[name]
        before = bytes(each.memory)
        each[name] = value
        data = bytes(each.memory[address : address + size])
        if address >= 5:
            each.memory[:] = before
            each.write(address, data)


@fault
def shift(bench: Bench, servo: int, ticks: int) -> None:
    """slip a servo's encoder, to put its readings past the seam"""
    _servo(bench, servo).encoder_zero += ticks


@fault
def wrap(bench: Bench, servo: int) -> None:
    """make a servo's reading jump to the far side of the seam"""
    each = _servo(bench, servo)
    each.misreading = 2048 if each["position"] < 2048 else -2048


@fault
def zero(bench: Bench, servo: int, degrees: float) -> None:
    """put a joint's zero off"""
    _servo(bench, servo).loop["zero"] = np.rint(np.radians(degrees) / TICK) * TICK


@fault
def supply(bench: Bench, volts: float, ohms: float = 0.05) -> None:
    """change the supply, and how it sags under load"""
    bench.supply, bench.supply_resistance = volts, ohms


@fault
def reset(bench: Bench, servo: int) -> None:
    """brown a servo out"""
    for i in _ids(servo):
        _servo(bench, i).power_up()
    silence(bench, servo, 2)


@fault
def heat(bench: Bench, servo: int, celsius: int) -> None:
    """set a servo's temperature"""
    _servo(bench, servo).heat = min(max(celsius, 0), 255)


@fault
def error(bench: Bench, servo: int, bits: int) -> None:
    """keep error bits in a servo's replies (32 is overload)"""
    _servo(bench, servo).stuck_errors = bits & 0x7F


@fault
def jam(bench: Bench, servo: int) -> None:
    """seize a joint"""
    _servo(bench, servo).loop["coulomb"] = 20.0


@fault
def obstacle(bench: Bench, x: float, y: float, z: float) -> None:
    """put a rigid 10 cm cube here"""
    bench.twin.place_obstacle(np.array([x, y, z]))


@fault
def payload(bench: Bench, kg: float) -> None:
    """set the mass in the gripper"""
    bench.twin.carry(kg)


@fault
def grip(bench: Bench, angle: float) -> None:
    """put a block between the jaws, which then close only to this angle"""
    bench.twin.block_gripper(angle)

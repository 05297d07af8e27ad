"""The commands for a real arm: doctor, park and release; and emulate, to rehearse them."""

import contextlib
import json
import signal
import sys
import tempfile
from pathlib import Path

import click

from wm_control.cli import options
from wm_control.errors import InputError
from wm_control.exits import say
from wm_control.run import Run


@click.command()
@options.real_arm
@options.flag("--watch", about="Then show the angles live, to check each sign and zero by hand.")
def doctor(port: str, calibration: str, yes: bool, system: str, watch: bool) -> None:
    """Check an arm and its bus. Moves nothing, and writes nothing."""
    from wm_control.plants.feetech import doctor
    from wm_control.plants.feetech.bus import Bus
    from wm_control.plants.feetech.checkup import examine
    from wm_control.system import load_system

    period = load_system(system).period
    with contextlib.closing(Bus(port)) as bus:
        checkup = examine(bus, period, calibration)
        print(doctor.describe(checkup))
        if watch and checkup.calibration:
            print(doctor.BY_HAND)
            with contextlib.suppress(KeyboardInterrupt):
                for line in doctor.live_angles(bus, checkup.calibration):
                    print(line, end="\r" if sys.stdout.isatty() else "\n", flush=True)
            print()
    sys.exit(int(bool(checkup.findings)))


@click.command()
@options.real_arm
def park(port: str, calibration: str, yes: bool, system: str) -> None:
    """Take an arm that was left holding slowly to rest, and release it."""
    from wm_control.cli.runner import confirm
    from wm_control.logs.records import LIVE_DELAY
    from wm_control.plants.arm_cycle import ArmCycle
    from wm_control.plants.feetech.arm import FeetechArm
    from wm_control.plants.loop import run_loop
    from wm_control.plants.operator import Operator
    from wm_control.plants.setup import warning_before_moving
    from wm_control.system import load_system

    arm = FeetechArm(load_system(system), port, calibration, recovering=True)
    with contextlib.closing(arm):
        if arm.held is None:
            print("The arm is limp already.")
            return
        cycle = ArmCycle(Run(port=port), arm, LIVE_DELAY, only_park=True)
        confirm(warning_before_moving(cycle.system), yes)
        with Operator() as operator:
            run_loop(cycle, None, real_time=True, each_period=lambda: operator.steer(cycle))
    if cycle.fault:
        sys.exit(1)
    print("Parked. Every servo is off.")


@click.command()
@options.real_arm
def release(port: str, calibration: str, yes: bool, system: str) -> None:
    """Fade the torque and turn it off, where the arm is."""
    from wm_control.cli.runner import confirm
    from wm_control.plants.feetech.bus import Bus
    from wm_control.plants.feetech.checkup import examine
    from wm_control.plants.feetech.registers import DUTY_LIMIT
    from wm_control.plants.feetech.release import let_go
    from wm_control.plants.feetech.settings import FoundSettings
    from wm_control.plants.operator import Operator
    from wm_control.system import load_system

    with contextlib.closing(Bus(port)) as bus:
        checkup = examine(bus, load_system(system).period, calibration, recovering=True)
        if not checkup.servos:
            raise checkup.findings[0]
        confirm("The arm will sink onto whatever is under it, and let go. Support it by hand.", yes)
        with Operator():
            limits = dict(zip(checkup.servos, checkup[DUTY_LIMIT].tolist(), strict=True))
            let_go(bus, limits, FoundSettings(checkup))
    print("Every servo is off.")


@click.command()
@click.option(
    "--kit",
    type=click.Choice(["5", "7.4", "12"]),
    help="A new arm on this many volts, in place of the system's twin.",
)
@click.option(
    "--fault",
    "faults",
    multiple=True,
    metavar="TEXT",
    help="One to start with, such as 'noise 0.01 0.01'.",
)
@options.flag("--list-faults", about="Show the faults, and end.")
@click.option(
    "--system", default="so101", metavar="SYSTEM", help="A YAML file whose twin to emulate."
)
@options.flag("--view", about="Show the arm in MuJoCo's viewer.")
@options.seed
def emulate(
    kit: str, faults: tuple[str, ...], list_faults: bool, system: str, view: bool, seed: int
) -> None:
    """Emulate an SO-101 on a pseudo-terminal, to rehearse with --port.

    Prints the options that select it. Type a fault and press Enter to inject it.
    """
    from wm_control.plants.setup import twin_build
    from wm_control.plants.viewer import viewing
    from wm_control.system import load_system
    from wm_sim.emulator.bench import Bench
    from wm_sim.emulator.faults import FAULTS, inject, usage
    from wm_sim.emulator.serve import serve
    from wm_sim.so101 import Build

    if list_faults:
        print("\n".join(map(usage, FAULTS)))
        return
    build = Build(supply=float(kit)) if kit else twin_build(load_system(system))
    bench = Bench(build, seed)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory() as folder, viewing(bench.twin if view else None) as show:
        calibration = Path(folder, "emulated_follower.json")
        calibration.write_text(json.dumps(bench.calibration(), indent=2))
        try:
            for line in faults:
                inject(bench, line)
        except ValueError as error:
            raise InputError(str(error)) from error

        def opened(port: str) -> None:
            say(f"Emulating a {build.supply:.3g} V arm until Ctrl-C. Give `wm` these options:")
            print(f"--port {port} --calibration {calibration}", flush=True)

        with contextlib.suppress(KeyboardInterrupt):
            serve(bench, opened, show)
